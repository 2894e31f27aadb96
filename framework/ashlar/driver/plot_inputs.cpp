#include "ashlar/driver/plot_inputs.hpp"

#include <algorithm>

#include "ashlar/driver/typed_inputs.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/io/plot_units.hpp"

namespace ashlar::detail {
namespace {

std::vector<InputValue> chosen_fields(const Inputs& inputs) {
  const InputValue fields = unless_taken(inputs, "plot.fields");
  if (!fields.present() || fields.is("all")) return {};
  if (!fields.is_list()) return {fields};
  if (fields.items().empty()) fields.fail("is empty; for no plots, give plot.every: 0");
  return fields.items();
}

std::vector<std::pair<std::string, InputValue>> given_units(const Inputs& inputs) {
  return entries_of(inputs, "plot.units", "{length: m, time: s, phi: K}");
}

}  // namespace

PlotOptions read_plot_options(const Inputs& inputs) {
  PlotOptions options{inputs["plot.views"].boolean(), inputs.resolved()};
  for (const InputValue& field : chosen_fields(inputs)) {
    if (std::ranges::count(options.fields, field.text()) > 0)
      field.fail(excerpt(field.text()) + " is repeated");
    options.fields.push_back(field.text());
  }
  for (const auto& [name, unit] : given_units(inputs)) options.units[name] = unit.text();
  const InputValue staggered = unless_taken(inputs, "plot.staggered");
  options.staggered = staggered.present() && staggered.boolean();
  return options;
}

void check_plot_names(const Inputs& inputs, const std::vector<std::string>& plottable) {
  for (const InputValue& field : chosen_fields(inputs)) {
    if (std::ranges::count(plottable, field.text()) > 0) continue;
    field.fail(
        cat("there is no field ", excerpt(field.text()), " to plot ", suggestion(field.text(), plottable)));
  }
  std::vector<std::string> keys = {"length", "time", "mass"};
  keys.insert(keys.end(), plottable.begin(), plottable.end());
  for (const auto& [name, unit] : given_units(inputs)) {
    if (std::ranges::count(keys, name) == 0) unit.fail(cat("unknown key ", suggestion(name, keys)));
  }
}

void warn_of_unknown_units(const Inputs& inputs, const Comm& comm) {
  const PlotOptions options = read_plot_options(inputs);
  for (const auto& [name, unit] : given_units(inputs)) {
    if (const std::string warning = yt_unit_warning(name, options); !warning.empty())
      warn(comm, cat(unit.place(), ": ", warning));
  }
}

}  // namespace ashlar::detail
