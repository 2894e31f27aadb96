#include "ashlar/driver/outputs.hpp"

#include <algorithm>

#include "ashlar/driver/plot_inputs.hpp"

namespace ashlar::detail {

Outputs::Outputs(const Inputs& inputs, const Landings& landings, RunState& state, const Comm& comm,
                 KeptFiles& kept)
    : comm_(comm), kept_(kept), plot_options_(read_plot_options(inputs)), columns_(landings) {
  const InputValue prefix = inputs["plot.prefix"];
  const InputValue file = inputs["history.file"];
  const std::string plot_prefix = prefix.present() ? prefix.text() : "plt";
  const std::string history_path = file.present() ? file.text() : "history.csv";
  const InputValue probes = unless_taken(inputs, "history.probes");
  if (const auto cadence = read_cadence(inputs, "plot", prefix, {})) {
    const auto write = [&state](const auto&... arguments) { state.plot(arguments...); };
    plots_.emplace_back(plot_prefix, plot_options_, write, comm, kept);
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
  for (std::size_t n = 0; n < plots_.size(); ++n)
    plots_[n].check(n == 0 ? start : start.of_particles(particle_names_[n - 1]), last_step);
  if (history_) history_->check(start);
}

std::string Outputs::last_particle_plots(const Start& start) {
  std::string lines;
  for (std::size_t n = 0; n < particle_names_.size(); ++n) {
    const std::string& name = particle_names_[n];
    lines += cat(name, '/', plots_[n + 1].last_plot().value_or(start.of_particles(name).last_plot), '\n');
  }
  return plots_.empty() ? start.last_particle_plots : lines;
}

bool Outputs::have_later_entries() const {
  return std::ranges::any_of(plots_, &Plots::has_later_plots) || (history_ && history_->has_later_rows());
}

bool Outputs::start(const Moment& now) {
  if (history_ && !history_->start()) history_->write_row(now);
  bool plotted = false;
  for (Plots& plots : plots_) {
    if (plots.start()) continue;
    plots.write(now);
    plotted = true;
  }
  return plotted;
}

void Outputs::set_aside(std::int64_t step) {
  if (history_) history_->set_aside(step);
  for (Plots& plots : plots_) plots.set_aside(step);
}

bool Outputs::write(const Moment& from, const Moment& now, bool everything) {
  if (history_ && (everything || history_cadence_.due(from, now))) history_->write_row(now);
  if (!everything && !plot_cadence_.due(from, now)) return false;
  for (Plots& plots : plots_) plots.write(now);
  return !plots_.empty();
}

void Outputs::sync() const {
  if (history_) history_->sync();
}

}  // namespace ashlar::detail
