#include "ashlar/driver/outputs.hpp"

#include <cmath>
#include <iomanip>

#include "ashlar/field/reductions.hpp"

namespace ashlar::detail {

Outputs::Outputs(const Inputs& inputs, const Geometry& geom, Layout layout, KeptFiles& kept)
    : geom_(geom), layout_(std::move(layout)) {
  const InputValue prefix = inputs["plot.prefix"];
  const InputValue file = inputs["history.file"];
  const std::string plot_prefix = prefix.present() ? prefix.text() : "plt";
  const std::string history_path = file.present() ? file.text() : "history.csv";
  const PlotOptions options{inputs["plot.views"].boolean(), inputs.resolved()};
  if (const auto cadence = read_cadence(inputs, "plot", prefix, {})) {
    plots_.emplace(plot_prefix, options, layout_.comm(), kept);
    plot_cadence_ = *cadence;
  }
  if (const auto cadence = read_cadence(inputs, "history", file, {.every = 1})) {
    history_.emplace(history_path, Access::data(inputs).file_name, layout_.comm(), kept);
    history_cadence_ = *cadence;
  }
}

void Outputs::add_state(NamedField field) {
  const FieldShape& shape = shape_of(field);
  require(static_cast<int>(field.names().size()) == shape.ncomp, "add_state: there are ",
          field.names().size(), " name(s) for ", shape.ncomp, " component(s)");
  require(shape.layout == layout_, "add_state: '", field.names()[0], "' is not on the Driver's layout");
  for (int n = 0; n < shape.ncomp; ++n) {
    const auto add = [&](const char* suffix, const auto& reduce) {
      add_column(field.names()[n] + suffix, [field, reduce](double) {
        return field.visit([&](const auto& u) { return static_cast<double>(reduce(u)); });
      });
    };
    add("_min", [n, this](const auto& u) { return u.min(n, geom_); });
    add("_max", [n, this](const auto& u) { return u.max(n, geom_); });
    add("_sum", [n, this](const auto& u) { return u.sum(n, geom_); });
  }
  state_.push_back(std::move(field));
}

void Outputs::add_derived(std::vector<std::string> names, std::function<void(MultiFab&, double)> fill) {
  require(!names.empty(), "add_derived: there are no names");
  if (!plots_) return;
  derived_.push_back(
      {MultiFab(layout_, static_cast<int>(names.size()), 0), std::move(names), std::move(fill)});
}

void Outputs::add_column(std::string name, std::function<double(double)> value) {
  if (history_) history_->add_column(std::move(name), std::move(value));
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
  plot(now);
  return true;
}

void Outputs::set_aside(std::int64_t step) {
  if (history_) history_->set_aside(step);
  if (plots_) plots_->set_aside(step);
}

bool Outputs::write(const Moment& from, const Moment& now, bool everything) {
  if (history_ && (everything || history_cadence_.due(from, now))) history_->write_row(now);
  const bool plots = plots_ && (everything || plot_cadence_.due(from, now));
  if (plots) plot(now);
  return plots;
}

void Outputs::sync() const {
  if (history_) history_->sync();
}

void Outputs::plot(const Moment& now) {
  std::vector<NamedField> fields = state_;
  for (Derived& derived : derived_) {
    derived.fill(derived.values, now.time);
    fields.emplace_back(derived.values, derived.names);
  }
  plots_->write(fields, geom_, now);
}

void Outputs::require_finite(std::int64_t step) const {
  for (const NamedField& named : state_) {
    named.visit([&](const auto& field) {
      if (std::isfinite(norm_inf(field))) return;
      for (int comp = 0; comp < field.ncomp(); ++comp) {
        if (std::isfinite(norm_inf(field, comp))) continue;
        const auto [value, cell] =
            std::isfinite(1.0 * field.max(comp)) ? min_location(field, comp) : max_location(field, comp);
        throw Error(cat(named.names()[comp], " is ", value, " at cell ", cell, ", found at step ", step));
      }
    });
  }
}

std::string Outputs::summary() const {
  return state_.front().visit([&](const auto& field) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << std::setprecision(17) << "min=" << field.min(0, geom_) << " max=" << field.max(0, geom_)
        << " sum=" << field.sum(0, geom_);
    return out.str();
  });
}

}  // namespace ashlar::detail
