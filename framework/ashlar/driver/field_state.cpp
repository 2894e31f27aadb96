#include "ashlar/driver/field_state.hpp"

#include <cmath>
#include <iomanip>

#include "ashlar/field/reductions.hpp"

namespace ashlar::detail {

void FieldState::add(const NamedField& field) {
  const FieldShape& shape = shape_of(field);
  require(static_cast<int>(field.names().size()) == shape.ncomp, "add_state: there are ",
          field.names().size(), " name(s) for ", shape.ncomp, " component(s)");
  require(shape.layout.comm() == comm_, "add_state: '", field.names()[0], "' is not on the Driver's Comm");
  fields_.push_back(field);
}

void FieldState::add(std::variant<double*, std::int64_t*> number, const std::string& name) {
  require_storable_name(name, "number");
  require(numbers_.emplace(name, number).second, "add_state: two numbers are named '", name, "'");
}

void FieldState::end_set_up() {
  require(!fields_.empty(), "Driver: call add_state with a field before the loop");
  require_storable(fields_, geom_);
  refill_.emplace(fields_, geom_);
}

void FieldState::plot(const std::string& path, const Moment& now, const PlotOptions& options) {
  std::vector<NamedField> fields = fields_;
  for (auto& [values, names, fill] : derived_) {
    if (values.layout() != layout()) values = MultiFab(layout(), values.ncomp(), 0);
    fill(values, now.time);
    fields.emplace_back(values, names);
  }
  write_plotfile(path, fields, geom_, now.time, now.step, options);
}

void FieldState::save(const std::string& path, CheckpointHeader header, CheckpointNotes notes) const {
  header.names = names_of(fields_);
  notes.changed_ghosts = refill_->changed_ghosts();
  for (const auto& [name, number] : numbers_)
    header.numbers[name] = std::visit([](const auto* value) { return PlainNumber(*value); }, number);
  save_checkpoint(path, {{geom_, fields_}}, header, notes);
}

CheckpointHeader FieldState::restore(const std::string& path, const CheckpointNotes& notes) {
  if (move_to_) {
    const std::map<std::string, BoxArray> boxes = levels_of_checkpoint(path, geom_, comm_)[0].boxes;
    // If the file lacks the field, reading it says so.
    if (const auto saved = boxes.find(fields_[0].names()[0]); saved != boxes.end()) move_to_(saved->second);
    end_set_up();
  }
  CheckpointHeader header = load_checkpoint(path, {{geom_, fields_}});
  for (const auto& number : numbers_) {
    std::visit([&]<class T>(T* value) { *value = saved_number<T>(path, header.numbers, number.first); },
               number.second);
  }
  refill_->fill(notes.changed_ghosts, header.time);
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
  return fields_.front().visit([&](const auto& field) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    out << std::setprecision(17) << "min=" << field.min(0, geom_) << " max=" << field.max(0, geom_)
        << " sum=" << field.sum(0, geom_);
    return out.str();
  });
}

}  // namespace ashlar::detail
