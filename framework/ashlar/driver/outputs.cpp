#include "ashlar/driver/outputs.hpp"

namespace ashlar::detail {

Outputs::Outputs(const Inputs& inputs, RunState& state, const Comm& comm, KeptFiles& kept) {
  const InputValue prefix = inputs["plot.prefix"];
  const InputValue file = inputs["history.file"];
  const std::string plot_prefix = prefix.present() ? prefix.text() : "plt";
  const std::string history_path = file.present() ? file.text() : "history.csv";
  const PlotOptions options{inputs["plot.views"].boolean(), inputs.resolved()};
  if (const auto cadence = read_cadence(inputs, "plot", prefix, {})) {
    plots.emplace(plot_prefix, options, state, comm, kept);
    plot_cadence_ = *cadence;
  }
  if (const auto cadence = read_cadence(inputs, "history", file, {.every = 1})) {
    history.emplace(history_path, Access::data(inputs).file_name, comm, kept);
    history_cadence_ = *cadence;
  }
}

std::int64_t Outputs::next(const Schedule& schedule, const Moment& from, std::int64_t limit) const {
  return plot_cadence_.next(schedule, from, history_cadence_.next(schedule, from, limit));
}

bool Outputs::start(const Moment& now) {
  if (history && !history->start()) history->write_row(now);
  if (!plots || plots->start()) return false;
  plots->write(now);
  return true;
}

void Outputs::set_aside(std::int64_t step) {
  if (history) history->set_aside(step);
  if (plots) plots->set_aside(step);
}

bool Outputs::write(const Moment& from, const Moment& now, bool everything) {
  if (history && (everything || history_cadence_.due(from, now))) history->write_row(now);
  const bool is_due = plots && (everything || plot_cadence_.due(from, now));
  if (is_due) plots->write(now);
  return is_due;
}

}  // namespace ashlar::detail
