// The input keys that every app has.
#include "ashlar/driver/driver.hpp"

namespace ashlar {

std::vector<InputKey> Driver::keys() {
  const std::string walls = "periodic, a condition such as {dirichlet: 0}, or {lo: ..., hi: ...}";
  // Programs may have given these names to keys of their own before the Driver had them.
  constexpr bool gives_way = true;
  return {
      {"define", "", "names for constants, expressions, tables and arrays: {P: 20, die: z < 5e-4}",
       gives_way},
      {"grid.n_cell", "", "cells along x, y and z, or one number for all; 1 makes an axis flat"},
      {"grid.lo", "0", "the domain's low corner"},
      {"grid.hi", "1", "the domain's high corner"},
      {"grid.max_grid_size", "auto", "the longest side of a box; auto gives a rank one box at most"},
      {"amr", "",
       "refinement, if the app has it: {max_level: 0, ratio: 2, block: 8, every: 2, subcycle: true, "
       "refine: [{where: ...}, {gradient: NAME, above: ...}, {relative_gradient: NAME, above: ...}]}",
       gives_way},
      {"boundary.x", "periodic", walls},
      {"boundary.y", "periodic", walls},
      {"boundary.z", "periodic", walls},
      {"time.method", "explicit", "explicit"},
      {"time.dt", "auto", "the time step; auto is time.cfl of the stability limit"},
      {"time.cfl", "0.9", "above 0, and at most 1"},
      {"time.tolerance", "1e-10", "an implicit method's residual, relative to the right-hand side"},
      {"time.nsteps", "", "stop after this many steps"},
      {"time.stop_time", "", "stop exactly at this time; with nsteps, whichever comes first"},
      {"time.stop_when", "", "finish once this holds: an expression in t, step and the history's columns",
       gives_way},
      {"time.stop_every", "", "steps between tests of stop_when; if not given, 24 fixed explicit ones, or 1",
       gives_way},
      {"time.land_on", "", "steps end exactly on the multiples of this time, or on a list of times",
       gives_way},
      {"plot.prefix", "", "plot to PREFIX_00100.hdf and so on; plt if only every or interval is given"},
      {"plot.every", "", "steps between plots, beside the first and last; 0 for none by step"},
      {"plot.interval", "", "simulated time between plots: the first step to reach each multiple is plotted"},
      {"plot.views", "true", "add to each plot what yt and whole-array reads need"},
      {"plot.fields", "", "the names to plot; all if not given", gives_way},
      {"plot.units", "", "for readers, and nothing is converted: {length: m, time: s, mass: kg, NAME: K}",
       gives_way},
      {"plot.staggered", "", "true writes face, edge and node values unaveraged too", gives_way},
      {"history.file", "", "a CSV file of reductions; history.csv if only every or interval is given"},
      {"history.every", "", "steps between rows, beside the first and last; 1 if only the file is given"},
      {"history.interval", "", "simulated time between rows"},
      {"history.probes", "", "points whose values join the history: {NAME: [x, y, z]}", gives_way},
      {"checkpoint.prefix", "",
       "save to PREFIX_00100.hdf and so on, and restart from those; chk if not given"},
      {"checkpoint.every", "",
       "steps between checkpoints, beside the last; 0 writes none unless asked to stop"},
      {"checkpoint.interval", "", "simulated time between checkpoints"},
      {"checkpoint.keep", "all", "how many good checkpoints to keep"},
      {"restart", "", "a checkpoint to go on from, or latest, which starts afresh if there is none"},
      {"run.wall_time", "", "save and stop after this many seconds, or H:MM:SS, as SIGUSR1 does at once"},
      {"run.place", "auto", "gpu or cpu for every rank; auto gives each GPU, if there are any, to one rank"},
      {"run.cpu_percent", "0", "with auto, the share of the cells that the other ranks take on their cores"},
      {"run.steps_per_pass", "auto", "steps in each pass through memory; 1 turns temporal blocking off"},
      {"run.overlap", "auto", "compute while messages travel: true, false or auto"},
      {"run.timing", "false", "print where the time went"},
  };
}

}  // namespace ashlar
