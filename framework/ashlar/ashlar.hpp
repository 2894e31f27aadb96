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
#include "ashlar/inputs/boundary_inputs.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/io/checkpoint.hpp"
#include "ashlar/io/plotfile.hpp"
#include "ashlar/kernel/borrow.hpp"
#include "ashlar/kernel/cell_random.hpp"
#include "ashlar/kernel/device_buffer.hpp"
#include "ashlar/kernel/kokkos_view.hpp"
#include "ashlar/kernel/multiply_add.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/kernel/parallel_reduce.hpp"
#include "ashlar/kernel/scratch_fab.hpp"
#include "ashlar/mesh/cover.hpp"
#include "ashlar/multigrid/multigrid.hpp"
#include "ashlar/runtime/run.hpp"
#include "ashlar/runtime/timing.hpp"
#include "ashlar/stencil/stencil.hpp"
#include "ashlar/stepping/cfl.hpp"
#include "ashlar/stepping/runge_kutta.hpp"
#include "ashlar/walls/walls.hpp"
