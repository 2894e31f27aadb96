#include "ashlar/driver/field_state.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

#include "ashlar/amr/average_down.hpp"
#include "ashlar/field/reductions.hpp"

namespace ashlar::detail {
namespace {

bool is_plotted(const std::vector<std::string>& names, const std::vector<std::string>& wanted) {
  return wanted.empty() || std::ranges::find_first_of(names, wanted) != names.end();
}

// Null unless it holds doubles.
const MultiFab* as_multifab(const NamedField& named) {
  return named.visit([]<class T>(const FabArray<T>& field) -> const MultiFab* {
    if constexpr (std::is_same_v<T, double>) return &field;
    return nullptr;
  });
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

const std::vector<std::string>& FieldState::names_for(const MultiFab& field) const {
  const auto found = std::ranges::find(shown_, &field, as_multifab);
  require(found != shown_.end(),
          "Driver::loop: call add_state with the solver's field first, and do not hide it");
  return found->names();
}

void FieldState::refine(std::unique_ptr<LevelStepper> stepper, const Inputs& inputs) {
  const std::vector<std::string> names = names_for(stepper->state(0));
  take_turns_with([levels = stepper.get()] { levels->release_memory(); });
  fill_for_readers(stepper->state(0), [levels = stepper.get()] { levels->fill_ghosts(); });
  finer_.emplace(std::move(stepper), names, inputs);
}

std::vector<FieldLevel> FieldState::levels_of(const MultiFab& field) const {
  if (&field != solvers_field_) return {{field, geom_}};
  fill_ghosts_();
  return finer_ ? finer_->stepper().levels() : std::vector<FieldLevel>{{field, geom_}};
}

std::vector<double> FieldState::min_max_sum_of(const NamedField& field, int comp) const {
  if (finer_) {
    const auto [least, greatest, sum] = composite_stats(finer_->stepper().levels(), comp);
    return {least, greatest, sum};
  }
  return field.visit([&](const auto& u) {
    const auto found = min_max_sum(u, comp, geom_);
    return std::vector<double>{1.0 * found.min, 1.0 * found.max, 1.0 * found.sum};
  });
}

void FieldState::start() {
  if (finer_) finer_->stepper().start();
  end_steps();
}

void FieldState::begin_steps() {
  if (!finer_ || !particles_.count_blocks(finer_->stepper().mesh())) return;
  finer_->stepper().rebalance();
  particles_.follow(finer_->stepper().mesh());
}

void FieldState::end_steps() {
  if (finer_) particles_.follow(finer_->stepper().mesh());
}

void FieldState::resume(const CheckpointNotes& notes, double time) {
  refill_->fill(notes.changed_ghosts, time);
  if (finer_) finer_->resume(time);
  end_steps();
}

double FieldState::count_updates(std::int64_t steps) {
  if (finer_) return static_cast<double>(finer_->stepper().take_updates());
  return static_cast<double>(steps) * static_cast<double>(layout().boxes().num_cells());
}

void FieldState::end_set_up() {
  require(!fields_.empty(), "Driver: call add_state with a field before the loop");
  require(!shown_.empty(), "Driver: all of the state is hidden, and the last line needs a field to report");
  require_storable(fields_, geom_);
  require(!finer_ || shown_.size() == 1,
          "Driver: only the solver's field has levels, so any other must be hidden");
  for (const Derived& derived : derived_) {
    if (std::holds_alternative<LevelFill>(derived.fill)) {
      require(as_multifab(shown_[0]) != nullptr,
              "add_derived: the first field of the state must hold doubles");
    } else {
      require(!finer_, "add_derived: '", derived.names[0],
              "' is needed on every level, so its lambda must take "
              "(MultiFab& values, const FieldLevel& state, double time)");
    }
  }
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
    if (!derived.values.empty() && derived.values[0].layout() != layout()) derived.values.clear();
    if (derived.values.empty())
      derived.values.emplace_back(layout(), static_cast<int>(derived.names.size()), 0);
    fields.emplace_back(derived.values[0], derived.names);
  }
  if (!fields.empty()) require_plottable({{geom_, fields}});
  return fields;
}

void FieldState::fill_derived(Derived& derived, double time) {
  const auto* fill = std::get_if<LevelFill>(&derived.fill);
  if (fill == nullptr) return std::get<0>(derived.fill)(derived.values[0], time);
  const std::vector<FieldLevel> levels = levels_of(*as_multifab(shown_[0]));
  for (const FieldLevel& level : levels) {
    if (level.level > 0) derived.values.emplace_back(level.field.layout(), derived.values[0].ncomp(), 0);
    (*fill)(derived.values[level.level], level, time);
  }
  for (auto level = static_cast<int>(levels.size()) - 1; level > 0; --level)
    average_down(derived.values[level], derived.values[level - 1], levels[level - 1].geom,
                 cover_of(levels, level - 1).ratio);
}

void FieldState::plot(const std::string& path, const Moment& now, const PlotOptions& options) {
  const auto is_wanted = [&](const Derived& derived) { return is_plotted(derived.names, options.fields); };
  if (make_room_ && std::ranges::any_of(derived_, is_wanted)) make_room_();
  std::vector<LevelFields> levels = {{geom_, prepare_plot(options.fields)}};
  if (finer_) finer_->add_to(levels);
  for (Derived& derived : derived_) {
    if (!is_wanted(derived)) continue;
    fill_derived(derived, now.time);
    for (std::size_t level = 1; level < levels.size(); ++level)
      levels[level].fields.emplace_back(derived.values[level], derived.names);
  }
  write_plotfile(path, levels, now.time, now.step, options);
  if (make_room_) drop_derived();
}

void FieldState::drop_derived() {
  for (Derived& derived : derived_) derived.values.clear();
}

std::vector<LevelFields> FieldState::saved_levels() const {
  std::vector<LevelFields> levels = {{geom_, fields_}};
  if (finer_) finer_->add_to(levels);
  return levels;
}

void FieldState::save(const std::string& path, CheckpointHeader header, CheckpointNotes notes) const {
  header.names = names_of(fields_);
  notes.changed_ghosts = refill_->changed_ghosts();
  for (const auto& [name, number] : numbers_)
    header.numbers[name] = std::visit([](const auto* value) { return PlainNumber(*value); }, number);
  save_checkpoint(path, saved_levels(), header, notes, particles_.by_name());
}

void FieldState::move_to_saved_boxes(const std::string& path) {
  const std::vector<SavedLevel> levels = levels_of_checkpoint(path, geom_, comm_);
  if (finer_) finer_->take_boxes(levels);
  const std::map<std::string, BoxArray>& by_name = levels[0].boxes;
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
  CheckpointHeader header = load_checkpoint(path, saved_levels());
  if (finer_) finer_->compare_with(header);
  end_steps();  // They then go straight to the saved levels' ranks.
  particles_.restore(path, header.particles);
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
  particles_.require_finite(step);
}

std::string FieldState::summary() const {
  const auto text_of = [](const auto& found) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << std::setprecision(17) << "min=" << found.min << " max=" << found.max << " sum=" << found.sum;
    return out.str();
  };
  if (finer_) return text_of(composite_stats(finer_->stepper().levels()));
  return shown_.front().visit([&](const auto& field) { return text_of(min_max_sum(field, 0, geom_)); });
}

}  // namespace ashlar::detail
