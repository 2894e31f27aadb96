// The parts of euler3d that read its inputs.
#pragma once

#include "gas.hpp"

namespace euler {

/// The boundary section, with `reflect`, `outflow` and `inflow`.
struct FlowWalls {
  ashlar::Walls walls;
  bool limit_every_step;  ///< With no inflow, `explicit` takes its step from the cells while that works.
};
FlowWalls read_walls(const ashlar::Driver& driver, const Gas& gas, bool is_hancock);

/// The conserved variables at time 0.
void set_initial(ashlar::MultiFab& state, const ashlar::Geometry& geom, const ashlar::Inputs& inputs,
                 Gas gas);

/// Those of the `tracers` section, if there is one. The Driver moves them, so they must outlive its loop.
std::unique_ptr<ashlar::ParticleContainer> add_tracers(ashlar::Driver& driver, const ashlar::MultiFab& state);

/// What is wrong with a primitive state that is not admissible.
std::string describe(std::span<const double> state);

}  // namespace euler
