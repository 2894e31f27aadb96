// What heat3d's files share.
#pragma once

#include <ashlar/ashlar.hpp>

struct Job {
  ashlar::DiffusionProblem problem;
  ashlar::DiffusionMethod method;
  bool has_balance;
  ashlar::HeatBalance balance{};
};

/// Sets phi to heat.initial, which a steady state may lack. Gives the driver phi, the balance's columns and
/// the summary. Both must outlive the loop.
void start(ashlar::Driver& driver, Job& job, ashlar::MultiFab& phi);

// A plain problem has one capacity, one conductivity in each cell, a steady source, and no wall in an
// engineer's terms. Nothing in it depends on phi. These methods are faster for it than a Diffusion.
void step_plain_explicitly(ashlar::Driver& driver, Job& job);
void step_plain_implicitly(ashlar::Driver& driver, Job& job);
void find_plain_steady_state(ashlar::Driver& driver, Job& job);

/// Fills component 0 with 1 / conductivity, and returns the greatest conductivity.
double set_resistivity(ashlar::MultiFab& coefficients, const ashlar::Formula& conductivity,
                       const ashlar::Geometry& geom);

/// Says how the solve of a step went.
void report(const ashlar::Driver& driver, std::int64_t step, const ashlar::SolveResult& result);
