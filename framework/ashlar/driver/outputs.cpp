#include "ashlar/driver/outputs.hpp"

#include <algorithm>

#include "ashlar/driver/plot_inputs.hpp"

namespace ashlar::detail {

Outputs::Outputs(const Inputs& inputs, const Landings& landings, RunState& state, const Comm& comm,
                 KeptFiles& kept)
    : plot_options_(read_plot_options(inputs)), columns_(landings) {
  const InputValue prefix = inputs["plot.prefix"];
  const InputValue file = inputs["history.file"];
  const std::string plot_prefix = prefix.present() ? prefix.text() : "plt";
  const std::string history_path = file.present() ? file.text() : "history.csv";
  const InputValue probes = unless_taken(inputs, "history.probes");
  if (const auto cadence = read_cadence(inputs, "plot", prefix, {})) {
    plots_.emplace(plot_prefix, plot_options_, state, comm, kept);
    plot_cadence_ = *cadence;
  }
  if (const auto cadence = read_cadence(inputs, "history", file.present() ? file : probes, {.every = 1})) {
    history_.emplace(history_path, Access::data(inputs).file_name, columns_, comm, kept);
    history_cadence_ = *cadence;
  }
}

void Outputs::add_columns(const std::vector<std::string>& names, Columns::Values values) {
  columns_.add(names, std::move(values));
  if (!history_) return;
  for (const std::string& name : names) {
    require(!name.empty(), "a column of the history has no name");
    require(name != "step" && name != "time" && std::ranges::count(columns_.names(), name) == 1,
            "two columns of the history are named '", name, "'");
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
