// What heat3d's explicit and implicit methods share.
#pragma once

#include <ashlar/ashlar.hpp>

struct Problem {
  ashlar::Formula diffusivity;
  ashlar::Formula source;
};

/// Fills component 0 with 1 / diffusivity, and returns the greatest diffusivity.
double set_resistivity(ashlar::MultiFab& coefficients, const ashlar::Formula& diffusivity,
                       const ashlar::Geometry& geom);

/// `implicitness` is the weight of the step's end: 1 for backward Euler, and 0.5 for Crank-Nicolson.
void step_implicitly(ashlar::Driver& driver, const Problem& problem, double implicitness);

void find_steady_state(ashlar::Driver& driver, const Problem& problem);
