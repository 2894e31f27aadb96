// The Driver's members that read the common inputs.
#include <cmath>
#include <cstdio>

#include "ashlar/driver/driver.hpp"
#include "ashlar/driver/schedule.hpp"
#include "ashlar/io/boundary_inputs.hpp"

namespace ashlar {
namespace {

using detail::cat;

constexpr int max_length = 1 << 30;

InputValue boundary(const Inputs& inputs, int axis) {
  return inputs[cat("boundary.", detail::axis_name(axis))];
}

Geometry read_geometry(const Inputs& inputs) {
  const IntVect cells = inputs["grid.n_cell"].int_vect(1, max_length);
  if (const double total = 1.0 * cells[0] * cells[1] * cells[2]; total > 1e15) {
    inputs["grid.n_cell"].fail(cat("that is ", total, " cells, and the limit is 1e15"));
  }
  const RealVect lo = inputs["grid.lo"].real_vect();
  const RealVect hi = inputs["grid.hi"].real_vect();
  std::array<bool, 3> periodic{};
  for (int axis = 0; axis < 3; ++axis) {
    const double size = (hi[axis] - lo[axis]) / cells[axis];
    if (size <= 0 || !std::isnormal(size * size)) {
      const bool hi_is_default = inputs["grid.hi"].place().starts_with("default");
      inputs[hi_is_default ? "grid.lo" : "grid.hi"].fail(
          cat("grid.hi is ", hi, " and grid.lo is ", lo, ", which makes cells ", size, " long in ",
              detail::axis_name(axis), "; that must be from 1e-150 to 1e150"));
    }
    periodic[axis] = reads_as_periodic(boundary(inputs, axis));
  }
  return {Box(0, cells - 1), lo, hi, periodic};
}

BoxArray read_boxes(const InputValue& max_grid_size, const Box& domain, int nranks) {
  if (max_grid_size.is("auto")) return BoxArray::for_ranks(domain, nranks);
  const IntVect size = max_grid_size.int_vect(1, max_length);
  try {
    return {domain, size};
  } catch (const Error& error) {
    max_grid_size.fail(error.what());
  }
}

}  // namespace

std::vector<InputKey> Driver::keys() {
  const std::string walls = "periodic, a condition such as {dirichlet: 0}, or {lo: ..., hi: ...}";
  return {
      {"grid.n_cell", "", "cells along x, y and z, or one number for all; 1 makes an axis flat"},
      {"grid.lo", "0", "the domain's low corner"},
      {"grid.hi", "1", "the domain's high corner"},
      {"grid.max_grid_size", "auto", "the longest side of a box; auto gives a rank one box at most"},
      {"boundary.x", "periodic", walls},
      {"boundary.y", "periodic", walls},
      {"boundary.z", "periodic", walls},
      {"time.dt", "auto", "the time step; auto is 0.9 of the stability limit"},
      {"time.nsteps", "", "stop after this many steps"},
      {"time.stop_time", "", "stop exactly at this time; with nsteps, whichever comes first"},
      {"plot.prefix", "", "plot to PREFIX_00100.hdf and so on; plt if only plot.every is given"},
      {"plot.every", "", "steps between plots, beside the first and last; 0 writes none"},
      {"plot.views", "true", "add to each plot what yt and whole-array reads need"},
      {"run.steps_per_pass", "auto", "steps in each pass through memory; 1 turns temporal blocking off"},
      {"run.overlap", "auto", "compute while messages travel: true, false or auto"},
      {"run.timing", "false", "print where the time went"},
  };
}

Driver::Driver(Runtime& runtime, Inputs inputs, bool check_only)
    : runtime_(runtime),
      inputs_(std::move(inputs)),
      check_only_(check_only),
      geom_(read_geometry(inputs_)),
      layout_(read_boxes(inputs_["grid.max_grid_size"], geom_.domain(), runtime.comm().size()),
              runtime.comm()) {
  if (const InputValue nsteps = inputs_["time.nsteps"]; nsteps.present()) {
    nsteps_ = nsteps.integer(0, detail::Schedule::max_steps);
  }
  if (const InputValue stop = inputs_["time.stop_time"]; stop.present()) {
    if (stop.number() < 0) stop.fail(cat("must not be negative, and is ", stop.number()));
    stop_time_ = stop.number();
  }
  if (!nsteps_ && !stop_time_) inputs_["time.nsteps"].fail("is required, unless time.stop_time is given");

  const InputValue prefix = inputs_["plot.prefix"];
  const InputValue every = inputs_["plot.every"];
  const PlotOptions options{inputs_["plot.views"].boolean(), inputs_.resolved()};
  const std::string path = prefix.present() ? prefix.text() : "plt";
  plot_every_ = every.present() ? every.integer(0, detail::Schedule::max_steps) : detail::Schedule::max_steps;
  if ((prefix.present() || every.present()) && plot_every_ > 0) plots_.emplace(path, options);

  const InputValue steps = inputs_["run.steps_per_pass"];
  const InputValue overlap = inputs_["run.overlap"];
  if (!steps.is("auto")) stencil_options_.steps_per_pass = static_cast<int>(steps.integer(1, max_length));
  if (!overlap.is("auto")) stencil_options_.overlap = overlap.boolean();
  stencil_options_.detail_origin = steps.place();
  timing_ = inputs_["run.timing"].boolean();
}

Walls Driver::walls(int ncomp) const {
  Walls walls(geom_);
  for (int axis = 0; axis < 3; ++axis) read_walls(walls, axis, boundary(inputs_, axis), ncomp);
  for (int n = 0; n < 6 * ncomp && runtime_.comm().rank() == 0; ++n) {
    const Wall* wall = walls.find(n % 3, static_cast<Side>(n / 3 % 2), n / 6);
    const auto* robin =
        wall != nullptr ? std::get_if<detail::RobinWall>(&detail::Access::data(*wall)) : nullptr;
    if (robin == nullptr || robin->a.varies_in_space() || robin->b.varies_in_space() ||
        !(robin->a({}, 0) * robin->b({}, 0) < 0))
      continue;
    std::fprintf(
        stderr,
        "warning: %s: a and b differ in sign, so this wall feeds growth; n points out on both sides\n",
        robin->a.name().c_str());
    break;
  }
  return walls;
}

double Driver::time_step(double limit) const {
  const InputValue value = inputs_["time.dt"];
  if (value.is("auto") && !std::isnormal(limit)) {
    value.fail(cat("auto is 0.9 of the stability limit, which here is ", limit, "; give a number"));
  }
  const double dt = value.is("auto") ? 0.9 * limit : value.number();
  if (dt <= 0) value.fail(cat("must be above 0, and is ", dt));
  // The limit itself passes, however the user rounded on the way to it.
  if (dt > limit * (1 + 1e-14))
    value.fail(cat(dt, " is above the stability limit of ", limit, "; lower it, or use auto"));
  if (!nsteps_ && stop_time_.value_or(0) / dt > detail::Schedule::max_steps) {
    inputs_["time.stop_time"].fail(
        cat("is more than ", detail::Schedule::max_steps, " steps of ", dt, " away"));
  }
  return dt;
}

}  // namespace ashlar
