#include "ashlar/driver/outputs.hpp"

namespace ashlar::detail {

Outputs::Outputs(const Inputs& inputs, RunState& state, const Comm& comm, KeptFiles& kept) {
  const InputValue prefix = inputs["plot.prefix"];
  const InputValue file = inputs["history.file"];
  const std::string plot_prefix = prefix.present() ? prefix.text() : "plt";
  const std::string history_path = file.present() ? file.text() : "history.csv";
  const PlotOptions options{inputs["plot.views"].boolean(), inputs.resolved()};
  if (const auto cadence = read_cadence(inputs, "plot", prefix, {})) {
    plots_.emplace(plot_prefix, options, state, comm, kept);
    plot_cadence_ = *cadence;
  }
  if (const auto cadence = read_cadence(inputs, "history", file, {.every = 1})) {
    history_.emplace(history_path, Access::data(inputs).file_name, comm, kept);
    history_cadence_ = *cadence;
  }
}

std::int64_t Outputs::next(const Schedule& schedule, const Moment& from, std::int64_t limit) const {
  return plot_cadence_.next(schedule, from, history_cadence_.next(schedule, from, limit));
}

void Outputs::check(const Start& start, std::int64_t last_step) {
  if (plots_) plots_->check(start, last_step);
  if (history_) history_->check(start);
}

bool Outputs::have_later_entries() const {
  return (plots_ && plots_->has_later_plots()) || (history_ && history_->has_later_rows());
}

bool Outputs::start(const Moment& now) {
  if (history_ && !history_->start()) history_->write_row(now);
  if (!plots_ || plots_->start()) return false;
  plots_->write(now);
  return true;
}

void Outputs::set_aside(std::int64_t step) {
  if (history_) history_->set_aside(step);
  if (plots_) plots_->set_aside(step);
}

bool Outputs::write(const Moment& from, const Moment& now, bool everything) {
  if (history_ && (everything || history_cadence_.due(from, now))) history_->write_row(now);
  const bool plots = plots_ && (everything || plot_cadence_.due(from, now));
  if (plots) plots_->write(now);
  return plots;
}

void Outputs::sync() const {
  if (history_) history_->sync();
}

}  // namespace ashlar::detail
