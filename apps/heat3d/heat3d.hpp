// What heat3d's files share.
#pragma once

#include <ashlar/ashlar.hpp>

struct Job {
  ashlar::DiffusionProblem problem;
  ashlar::DiffusionMethod method;
  bool is_isotropic;
  bool has_balance;
  ashlar::HeatBalance balance{};
};

/// Sets phi to heat.initial, which a steady state may lack. Gives the driver phi, the balance's columns and
/// the summary. Both must outlive the loop.
void start(ashlar::Driver& driver, Job& job, ashlar::MultiFab& phi);

/// A plain problem has one capacity, one conductivity in each cell, a steady source, and no wall in an
/// engineer's terms. Nothing in it depends on phi.
bool is_plain(const Job& job);

// These methods are faster than a Diffusion. The first needs only that the source is steady and nothing
// depends on phi, and takes the problem's `robin_walls`.
void step_linear_explicitly(ashlar::Driver& driver, Job& job, const ashlar::Walls& walls);
void step_plain_implicitly(ashlar::Driver& driver, Job& job);
void find_plain_steady_state(ashlar::Driver& driver, Job& job);

/// Sets 1 / conductivity, in one layer of ghosts too, and returns the greatest conductivity.
double set_resistivity(ashlar::MultiFab& resistivity, const ashlar::Formula& conductivity,
                       const ashlar::Geometry& geom);

/// The harmonic mean of the cells on each side, times `factor`. A wall takes its cell's conductivity.
void set_face_conductivity(ashlar::MultiFab& faces, int axis, const ashlar::MultiFab& resistivity,
                           double factor = 1);

/// Says how the solve of a step went.
void report(const ashlar::Driver& driver, std::int64_t step, const ashlar::SolveResult& result);
