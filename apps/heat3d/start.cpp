// What every method of heat3d starts with and reports: the initial state, warnings, the balance and the
// summary.
#include <memory>
#include <sstream>

#include "heat3d.hpp"

using namespace ashlar;

namespace {

template <class F>
void for_each_side(const F& f) {
  for (int axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::lo, Side::hi})
      f(axis, side, std::string("flow_") + "xyz"[axis] + (side == Side::lo ? "lo" : "hi"));
  }
}

// It is made again after a regrid.
class CurrentFlows {
 public:
  CurrentFlows(const Driver& driver, const MultiFab& phi, const DiffusionProblem& problem)
      : driver_(driver), phi_(phi), problem_(problem), layouts_{phi.layout()}, flows_(phi, problem) {}

  HeatFlows& get() {
    const std::vector<FieldLevel> levels = driver_.levels(phi_);
    std::vector<Layout> layouts;
    layouts.reserve(levels.size());
    for (const FieldLevel& level : levels) layouts.push_back(level.field.layout());
    if (std::exchange(layouts_, layouts) != layouts) flows_ = HeatFlows(levels, problem_);
    return flows_;
  }

 private:
  const Driver& driver_;
  const MultiFab& phi_;
  const DiffusionProblem& problem_;
  std::vector<Layout> layouts_;
  HeatFlows flows_;
};

void add_balance(Driver& driver, Job& job, const MultiFab& phi) {
  const auto flows = std::make_shared<CurrentFlows>(driver, phi, job.problem);
  const bool is_steady = job.method == DiffusionMethod::steady;
  for (const auto& [name, heat] :
       {std::pair{"stored", &job.balance.stored}, {"supplied", &job.balance.supplied}}) {
    driver.add_state(*heat, name, {.optional = is_steady});
    driver.add_history(name, [is_steady, value = heat](double /*time*/) { return is_steady ? 0 : *value; });
  }
  driver.add_history("source", [flows](double time) { return flows->get().source(time); });
  for_each_side([&](int axis, Side side, const std::string& name) {
    driver.add_history(name, [=](double time) { return flows->get().wall(axis, side, time); });
  });
}

void summarise(const Driver& driver, const Job& job, const MultiFab& phi, double time) {
  const Geometry& geom = driver.geometry();
  const auto [peak, place] = composite_peak(driver.levels(phi));
  std::ostringstream text;
  text << "peak: phi=" << peak << " at " << place;
  try {
    HeatFlows flows(driver.levels(phi), job.problem);
    if (const auto wall = flows.wall_peak(time); wall && wall->first > peak)
      text << ", and on a wall " << wall->first << " at " << wall->second;
    double net = flows.source(time);
    text << "\nheat in: source=" << net;
    for_each_side([&](int axis, Side side, const std::string& name) {
      if (geom.is_periodic(axis) || geom.is_flat(axis)) return;
      const double flow = flows.wall(axis, side, time);
      text << ' ' << name << '=' << flow;
      net += flow;
    });
    text << " net=" << net;
  } catch (const InputError& error) {  // No step has needed the walls' values at the end.
    text << "\nheat in: unknown, since " << error.what();
  }
  if (job.has_balance && job.method != DiffusionMethod::steady)
    text << "\nbalance: stored=" << job.balance.stored << " supplied=" << job.balance.supplied;
  driver.say(text.str());
}

// A refined run is judged on its first mesh, or if it is steady on its last.
void warn_of_problem(Driver& driver, const Job& job, const MultiFab& phi) {
  const auto judge = [&] {
    for (const std::string& line : diffusion_warnings(job.problem, driver.levels(phi))) driver.warn(line);
  };
  if (driver.max_level() == 0) return judge();
  job.method == DiffusionMethod::steady ? driver.on_end([judge](double /*time*/) { judge(); })
                                        : driver.on_start(judge);
}

void warn_of_steps(const Driver& driver, const Job& job) {
  const Inputs& inputs = driver.inputs();
  if (inputs["time.accuracy"].present() &&
      !(job.method == DiffusionMethod::tr_bdf2 && inputs["time.dt"].is("auto")))
    driver.warn(inputs["time.accuracy"].place() +
                ": has no effect, unless time.method is implicit and time.dt is auto");
  if (job.method == DiffusionMethod::steady) return;
  if (inputs["heat.conductivity"].present() && !inputs["heat.capacity"].present())
    driver.warn(
        "heat.capacity is not given, so it is 1; in time, a real material needs its density times specific "
        "heat");
  if (inputs["time.land_on"].present()) return;
  for (const std::string& name : switches_in_time(job.problem))
    driver.warn(name + ": switches in time, and a step can miss a pulse or stretch it; give time.land_on");
}

}  // namespace

void start(Driver& driver, Job& job, MultiFab& phi) {
  const InputValue initial = driver.inputs()["heat.initial"];
  if (initial.present() || job.method != DiffusionMethod::steady)
    phi.set(initial.formula(), driver.geometry());
  warn_of_problem(driver, job, phi);
  warn_of_steps(driver, job);
  driver.add_state(phi, {"phi"}, {.walls = walls_for_probes(job.problem)});
  if (job.has_balance) add_balance(driver, job, phi);
  driver.on_end([&](double time) { summarise(driver, job, phi, time); });
}

void report(const Driver& driver, std::int64_t step, const SolveResult& result) {
  std::ostringstream line;
  line.precision(3);
  line << "solved step " << step << ": iterations=" << result.iterations << " residual=" << result.residual;
  if (result.at_rounding_floor) line << " (the floor that rounding sets, which is above time.tolerance)";
  driver.say(line.str());
}
