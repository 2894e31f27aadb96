// heat3d: capacity dphi/dt = div(conductivity grad phi) + source, cell-centred, second order in space.
#include "heat3d.hpp"

#include <algorithm>
#include <limits>

using namespace ashlar;

namespace {

using Method = DiffusionMethod;

DiffusionProblem read_problem(const Driver& driver) {
  const Inputs& inputs = driver.inputs();
  DiffusionProblem problem{driver.thermal_walls()};

  if (inputs["heat.capacity"].present()) problem.capacity = inputs["heat.capacity"].formula({"phi"});

  const InputValue conductivity =
      inputs[inputs["heat.diffusivity"].present() ? "heat.diffusivity" : "heat.conductivity"];
  if (conductivity.is_list()) {
    if (conductivity.items().size() != 3) conductivity.fail("a list has three values, for x, y and z");
    for (int axis = 0; axis < 3; ++axis)
      problem.conductivity[axis] = conductivity.items()[axis].formula({"phi"});
  } else {
    problem.conductivity.fill(conductivity.present() ? conductivity.formula({"phi"}) : 1);
  }

  if (const InputValue source = inputs["heat.source"]; source.is_map()) {
    source.allow_only({"shape", "total"});
    problem.source = source["shape"].formula_in_time();
    problem.total_source = source["total"].formula_in_time();
  } else {
    problem.source = source.formula_in_time({"phi"});
  }
  return problem;
}

DiffusionOptions read_options(const Inputs& inputs, Job& job) {
  DiffusionOptions options{job.method, inputs["time.tolerance"].number()};
  if (inputs["time.accuracy"].present()) options.accuracy = inputs["time.accuracy"].number();
  if (job.has_balance) options.balance = &job.balance;
  return options;
}

// A number for time.dt is every step's length. Otherwise explicit steps follow the stability limit, and
// implicit ones time.accuracy.
void solve(Driver& driver, Job& job) {
  const Inputs& inputs = driver.inputs();
  MultiFab phi(driver.layout(), 1, driver.geometry().reach(1));
  Diffusion heat(phi, job.problem, read_options(inputs, job));
  if (job.method == Method::steady) phi.set(HeatFlows(phi, job.problem).mean_ambient(/*time=*/0));
  start(driver, job, phi);
  StepControl control;
  try {
    control = heat.start(/*time=*/0);
  } catch (const InputError& error) {
    if (inputs["heat.initial"].present() || norm_inf(phi) != 0 || heat.is_linear()) throw;
    throw InputError(error.what() + std::string(". With no heat.initial, and no wall that gives another "
                                                "temperature, the first guess is 0"));
  }

  const bool is_explicit = job.method == Method::forward_euler;
  const bool steps_vary =
      is_explicit ? !heat.is_linear() : job.method == Method::tr_bdf2 && inputs["time.dt"].is("auto");
  if (job.method == Method::steady) {
    driver.solve_steady([&] { report(driver, 1, heat.step(/*time=*/0, /*dt=*/0)); });
  } else if (steps_vary) {
    driver.add_state(control.dt, is_explicit ? "stability_limit" : "next_dt", {.optional = true});
    driver.add_state(control.last_ideal_dt, "last_ideal_dt", {.optional = true});
    driver.add_state(control.lowest, "lowest_phi", {.optional = true});
    driver.add_state(control.highest, "highest_phi", {.optional = true});
    // A checkpoint's limit may be of other materials, so it must not refuse a fixed dt.
    bool trusts_the_limit = inputs["time.dt"].is("auto");
    driver.loop_with_retries(
        [&] {
          if (!is_explicit) return control.dt;
          return driver.time_step(trusts_the_limit ? control.dt : heat.stability_limit(/*time=*/0));
        },
        [&](const Steps& step) {
          trusts_the_limit = true;
          return heat.try_step(step.time_at(0), step.dt, control) ? step.dt : 0;
        });
  } else {
    driver.loop(driver.time_step(is_explicit ? control.dt : std::numeric_limits<double>::infinity()),
                [&](const Steps& steps) {
                  for (std::int64_t n = 0; n < steps.count; ++n) heat.step(steps.time_at(n), steps.dt);
                });
  }
}

bool follows_phi(const DiffusionProblem& problem) {
  const auto follows = [](const Formula& formula) { return formula.uses_variable(0); };
  return follows(problem.source) || follows(problem.capacity) ||
         std::ranges::any_of(problem.conductivity, follows);
}

bool has_steady_source(const DiffusionProblem& problem) {
  return !problem.total_source && !problem.source.varies_in_time();
}

void take_explicit_steps(Driver& driver, Job& job) {
  std::string why;
  if (job.has_balance) {
    why = "heat.balance is on";
  } else if (follows_phi(job.problem)) {
    why = "a material or the source depends on phi";
  } else if (!has_steady_source(job.problem)) {
    why = "the source varies in time, or has a total";
  } else if (const auto walls = robin_walls(job.problem, driver.layout())) {
    return step_linear_explicitly(driver, job, *walls);
  } else {
    why = "a wall radiates, its h or its where varies in time, or it touches a conductivity of 0";
  }
  if (const int steps = driver.stencil_options().steps_per_pass.value_or(1); steps > 1) {
    driver.inputs()["run.steps_per_pass"].fail(std::to_string(steps) + " is not possible, because " + why +
                                               "; use 1 or auto");
  }
  driver.say("steps_per_pass=1 (" + why + ")");
  solve(driver, job);
}

void solve_on_levels(Driver& driver, Job& job) {
  const Inputs& inputs = driver.inputs();
  if (driver.stencil_options().steps_per_pass.value_or(1) > 1)
    inputs["run.steps_per_pass"].fail("a refined mesh takes one step a pass; use 1 or auto");
  MultiFab phi(driver.layout(), 1, driver.geometry().reach(1));
  const bool guesses = job.method == Method::steady && !inputs["heat.initial"].present();
  const Formula first =
      guesses ? HeatFlows(phi, job.problem).mean_ambient(/*time=*/0) : inputs["heat.initial"].formula();
  start(driver, job, phi);
  const auto initial = [&](MultiFab& level, const Geometry& geom) { level.set(first, geom); };
  driver.loop(phi, job.problem, {initial}, read_options(inputs, job));
}

// heat3d's own methods keep no balance, and their implicit steps see the walls past a landing.
void run_job(Driver& driver, Job& job) {
  const Formula& conductivity = job.problem.conductivity[0];
  if (is_plain(job) && !conductivity.varies_in_space() && conductivity({}, 0) < 0)
    throw InputError(conductivity.name() + ": is negative at every cell, such as (0,0,0)");
  if (driver.max_level() > 0) return solve_on_levels(driver, job);
  if (job.method == Method::forward_euler) return take_explicit_steps(driver, job);
  if (!is_plain(job) || job.method == Method::tr_bdf2) return solve(driver, job);
  if (job.method == Method::steady) return find_plain_steady_state(driver, job);
  if (job.has_balance || driver.inputs()["time.land_on"].present()) return solve(driver, job);
  step_plain_implicitly(driver, job);
}

void simulate(Driver& driver) {
  const Inputs& inputs = driver.inputs();
  const auto method = static_cast<Method>(
      inputs["time.method"].choice({"explicit", "backward_euler", "crank_nicolson", "implicit", "steady"}));
  if (const InputValue accuracy = inputs["time.accuracy"]; accuracy.present() && accuracy.number() <= 0)
    accuracy.fail("must be above 0");
  const bool is_isotropic = !inputs["heat.conductivity"].is_list() && !inputs["heat.diffusivity"].is_list();
  Job job{read_problem(driver), method, is_isotropic, inputs["heat.balance"].boolean()};
  try {
    run_job(driver, job);
  } catch (const InconsistentError& error) {
    throw Error(
        std::string(
            "there is no steady state: heat enters where nothing can take it out. Give a wall dirichlet, "
            "convection or radiation, and put no heat where the conductivity is 0 (") +
        error.what() + ")");
  } catch (const ConvergenceError& error) {
    std::string advice = "Try a shorter time.dt, or time.method=implicit with time.dt=auto. ";
    if (method == Method::tr_bdf2 && inputs["time.dt"].is("auto")) advice = "Try time.method=explicit. ";
    if (method == Method::steady)
      advice =
          "Try a heat.initial nearer the answer, or time.method=implicit, which shows whether the body "
          "settles at all. ";
    throw Error(error.what() + (". " + advice) +
                "If something jumps with phi, spread the jump over a few degrees");
  }
}

}  // namespace

bool is_plain(const Job& job) {
  const DiffusionProblem& problem = job.problem;
  return !follows_phi(problem) && has_steady_source(problem) && job.is_isotropic &&
         !problem.walls.has_heat_transfer() && !problem.capacity.varies_in_space() &&
         problem.capacity({}, 0) > 0;
}

int main(int argc, char** argv) {
  const AppInfo app{
      "heat3d",
      "Solves capacity dphi/dt = div(conductivity grad phi) + source.",
      {{"heat.initial", "", "phi at time 0, or steady's first guess: a number or an expression in x, y, z"},
       {"heat.conductivity", "", "in x, y, z and phi, or a list of three, one for each axis; 1 if not given"},
       {"heat.capacity", "", "density times specific heat, in x, y, z and phi; 1 if not given"},
       {.name = "heat.diffusivity",
        .fallback = "1",
        .help = "the conductivity where the capacity is 1; not beside either",
        .excludes = {"heat.conductivity", "heat.capacity"}},
       {"heat.source", "0", "per volume, in x, y, z, t and phi; or {shape: ..., total: ...}"},
       {"heat.balance", "false", "add the heat stored and supplied, and each flow, to the history"},
       {"time.method", "explicit", "explicit, implicit, steady, backward_euler or crank_nicolson"},
       {"time.accuracy", "",
        "the error that an implicit step may add, with dt auto; 1e-4 of phi's span if not given"}}};
  return run_app(argc, argv, app, simulate);
}
