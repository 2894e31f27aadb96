// All of Ashlar. Whatever is in namespace `detail` may change from one release to the next.
#pragma once

#include <cstdio>
#include <utility>

#include "ashlar/core/error.hpp"
#include "ashlar/core/version.hpp"
#include "ashlar/driver/driver.hpp"
#include "ashlar/field/average.hpp"
#include "ashlar/field/fab_array.hpp"
#include "ashlar/field/fused.hpp"
#include "ashlar/field/pending_fill.hpp"
#include "ashlar/field/reductions.hpp"
#include "ashlar/field/walls.hpp"
#include "ashlar/io/boundary_inputs.hpp"
#include "ashlar/io/checkpoint.hpp"
#include "ashlar/io/inputs.hpp"
#include "ashlar/io/plotfile.hpp"
#include "ashlar/kernel/borrow.hpp"
#include "ashlar/kernel/cell_random.hpp"
#include "ashlar/kernel/device_buffer.hpp"
#include "ashlar/kernel/kokkos_view.hpp"
#include "ashlar/kernel/multiply_add.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/kernel/parallel_reduce.hpp"
#include "ashlar/kernel/scratch_fab.hpp"
#include "ashlar/runtime/run.hpp"
#include "ashlar/runtime/timing.hpp"
#include "ashlar/solvers/cfl.hpp"
#include "ashlar/solvers/multigrid.hpp"
#include "ashlar/solvers/runge_kutta.hpp"
#include "ashlar/solvers/stencil.hpp"
