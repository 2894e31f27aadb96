#include "ashlar/driver/field_state.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "ashlar/field/reductions.hpp"

namespace ashlar::detail {
namespace {

bool is_plotted(const std::vector<std::string>& names, const std::vector<std::string>& wanted) {
  return wanted.empty() || std::ranges::find_first_of(names, wanted) != names.end();
}

}  // namespace

void FieldState::add(const NamedField& field, bool hidden) {
  const FieldShape& shape = shape_of(field);
  require(static_cast<int>(field.names().size()) == shape.ncomp, "add_state: there are ",
          field.names().size(), " name(s) for ", shape.ncomp, " component(s)");
  require(shape.layout.comm() == comm_, "add_state: '", field.names()[0], "' is not on the Driver's Comm");
  fields_.push_back(field);
  if (!hidden) shown_.push_back(field);
}

void FieldState::add(std::variant<double*, std::int64_t*> number, const std::string& name, bool optional) {
  require_storable_name(name, "number");
  require(numbers_.emplace(name, number).second, "add_state: two numbers are named '", name, "'");
  if (optional) optional_numbers_.insert(name);
}

void FieldState::end_set_up() {
  require(!fields_.empty(), "Driver: call add_state with a field before the loop");
  require(!shown_.empty(), "Driver: all of the state is hidden, and the last line needs a field to report");
  require_storable(fields_, geom_);
  refill_.emplace(fields_, geom_);
}

std::vector<std::string> FieldState::plottable_names() const {
  std::vector<std::string> names = names_of(shown_);
  for (const Derived& derived : derived_)
    names.insert(names.end(), derived.names.begin(), derived.names.end());
  return names;
}

std::vector<NamedField> FieldState::prepare_plot(const std::vector<std::string>& names) {
  std::vector<NamedField> fields;
  if (shown_.empty()) return fields;
  std::ranges::copy_if(shown_, std::back_inserter(fields),
                       [&](const NamedField& field) { return is_plotted(field.names(), names); });
  for (Derived& derived : derived_) {
    if (!is_plotted(derived.names, names)) continue;
    if (!derived.values || derived.values->layout() != layout())
      derived.values.emplace(layout(), static_cast<int>(derived.names.size()), 0);
    fields.emplace_back(*derived.values, derived.names);
  }
  if (!fields.empty()) require_plottable({{geom_, fields}});
  return fields;
}

void FieldState::plot(const std::string& path, const Moment& now, const PlotOptions& options) {
  const auto is_wanted = [&](const Derived& derived) { return is_plotted(derived.names, options.fields); };
  if (make_room_ && std::ranges::any_of(derived_, is_wanted)) make_room_();
  const std::vector<NamedField> fields = prepare_plot(options.fields);
  for (Derived& derived : derived_) {
    if (is_wanted(derived)) derived.fill(*derived.values, now.time);
  }
  write_plotfile(path, fields, geom_, now.time, now.step, options);
  if (make_room_) drop_derived();
}

void FieldState::drop_derived() {
  for (Derived& derived : derived_) derived.values.reset();
}

void FieldState::save(const std::string& path, CheckpointHeader header, CheckpointNotes notes) const {
  header.names = names_of(fields_);
  notes.changed_ghosts = refill_->changed_ghosts();
  for (const auto& [name, number] : numbers_)
    header.numbers[name] = std::visit([](const auto* value) { return PlainNumber(*value); }, number);
  save_checkpoint(path, {{geom_, fields_}}, header, notes);
}

void FieldState::move_to_saved_boxes(const std::string& path) {
  const std::map<std::string, BoxArray> by_name = levels_of_checkpoint(path, geom_, comm_)[0].boxes;
  const auto boxes_of = [](const NamedField& field) { return shape_of(field).layout.boxes(); };
  std::vector<BoxArray> saved;
  for (const NamedField& field : fields_) {
    if (!by_name.contains(field.names()[0])) return;  // Reading it says so.
    saved.push_back(by_name.at(field.names()[0]));
  }
  if (move_to_ && !std::ranges::equal(saved, fields_, {}, {}, boxes_of)) move_to_(saved);
  for (std::size_t n = 0; n < saved.size(); ++n) {
    if (saved[n].num_cells() == boxes_of(fields_[n]).num_cells()) continue;
    throw InputError(
        cat("cannot read ", path, ": '", fields_[n].names()[0], "' has ", saved[n].num_cells(),
            " cells in the file and ", boxes_of(fields_[n]).num_cells(),
            " here; an app whose boxes change must move to the saved ones in on_restart_layouts"));
  }
}

CheckpointHeader FieldState::restore(const std::string& path, const CheckpointNotes& /*notes*/) {
  move_to_saved_boxes(path);
  CheckpointHeader header = load_checkpoint(path, {{geom_, fields_}});
  for (const auto& number : numbers_) {
    if (optional_numbers_.contains(number.first) && !header.numbers.contains(number.first)) continue;
    std::visit([&]<class T>(T* value) { *value = saved_number<T>(path, header.numbers, number.first); },
               number.second);
  }
  return header;
}

void FieldState::require_finite(std::int64_t step) const {
  require_storable(fields_, geom_);  // The app may have replaced them.
  for (const NamedField& named : fields_) {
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

std::string FieldState::summary() const {
  return shown_.front().visit([&](const auto& field) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    const auto found = min_max_sum(field, 0, geom_);
    out << std::setprecision(17) << "min=" << found.min << " max=" << found.max << " sum=" << found.sum;
    return out.str();
  });
}

}  // namespace ashlar::detail
