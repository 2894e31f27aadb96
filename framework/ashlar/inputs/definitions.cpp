#include "ashlar/inputs/definitions.hpp"

#include <cmath>

#include "ashlar/core/access.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/inputs/expression_text.hpp"
#include "ashlar/inputs/input_text.hpp"
#include "ashlar/inputs/yaml_tree.hpp"

namespace ashlar::detail {
namespace {

constexpr std::size_t max_name_length = 64;
constexpr int max_table_rows = 1 << 24;

void require_a_free_name(const std::string& name, const InputValue& value) {
  if (name.empty() || name_length(name) != name.size() || name.find('.') != name.npos ||
      name.size() > max_name_length)
    value.fail(
        cat("a name is up to ", max_name_length, " letters, digits and _, and does not start with a digit"));
  // A value that is one of these words would not be read as a name. `level` is a refined mesh's.
  const std::vector<std::string> words = {"auto", "all", "inf", "infinity", "nan"};
  if (std::ranges::count(built_in_names(), name) + std::ranges::count(words, lower_case(name)) > 0 ||
      name == "level")
    value.fail(cat("the name ", name, " is taken by Ashlar; choose another"));
}

StoredArray open_dataset(const InputValue& value, const Definitions::Open& open) {
  value.allow_only({"file", "dataset"});
  const std::string file = value["file"].text();
  const std::string dataset = value["dataset"].text();
  try {
    return open(file, dataset);
  } catch (const InputError& error) {
    value.fail(error.what());
  }
}

Table typed_rows(const InputValue& value) {
  if (!value.is_list())
    value.fail("expected rows such as [[300, 15], [1700, 35]], or {file: ..., dataset: ...}");
  Table table{0};
  for (const InputValue& row : value.items()) {
    if (!row.is_list() || row.items().size() != 2)
      row.fail("expected a row of two numbers, such as [300, 15]");
    for (const InputValue& item : row.items()) table.push_back(item.number());
  }
  return table;
}

Table stored_rows(const InputValue& value, const Definitions::Open& open) {
  const StoredArray stored = open_dataset(value, open);
  const IntVect shape = stored.shape;
  if (stored.rank != 2)
    value.fail(cat("the dataset has ", stored.rank, " dimension(s), and a table is n x 2"));
  if (shape[0] != 2) value.fail(cat("the dataset is ", shape[1], " x ", shape[0], ", and a table is n x 2"));
  if (shape[1] > max_table_rows)
    value.fail(cat("has ", shape[1], " rows, and the limit is ", max_table_rows));
  Table table(1 + shape.product());
  try {
    stored.read({0, shape - 1}, table.data() + 1);
  } catch (const InputError& error) {
    value.fail(error.what());
  }
  return table;
}

Table read_table(const InputValue& value, const Definitions::Open& open) {
  Table table = value.is_map() ? stored_rows(value, open) : typed_rows(value);
  const std::size_t rows = table.size() / 2;
  if (rows == 0) value.fail("has no rows");
  table[0] = static_cast<double>(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const double* pair = &table[1 + 2 * row];
    if (!std::isfinite(pair[0]) || !std::isfinite(pair[1]))
      value.fail(cat("row [", row, "] is ", pair[0], ", ", pair[1], "; both must be finite"));
    if (row > 0 && pair[0] <= pair[-2]) {
      value.fail(cat("is out of order: row [", row, "] starts with ", pair[0], ", and the one before with ",
                     pair[-2], "; the first column must rise"));
    }
  }
  return table;
}

}  // namespace

void Definitions::add_to(Inputs& inputs, const Open& open) {
  const auto definitions = std::make_shared<Definitions>();
  inputs.source_.definitions = definitions;
  const InputValue section = unless_taken(inputs, "define");
  if (!section.present()) return;
  if (!section.is_map()) section.fail("expected names with their values, such as {P: 20}");
  for (const YamlNode& entry : section.node().children)
    definitions->define(entry.key, section[entry.key], open);
}

const Definitions& Definitions::none() {
  static const Definitions empty;
  return empty;
}

const Definitions& Definitions::of(const Inputs& inputs) {
  return inputs.source_.definitions ? *inputs.source_.definitions : none();
}

void Definitions::define(const std::string& name, const InputValue& value, const Open& open) {
  require_a_free_name(name, value);
  Names::Meaning meaning;
  if (!value.is_map()) {
    const std::string& text = value.scalar("a number, an expression, a table or an array");
    meaning.node = parse_definition(text, value.place(), names_);
    if (names_.graph.nodes()[meaning.node].uses == 0 && is_several_numbers(text))
      value.fail(cat("expected one number, but found ", excerpt(text), subtraction_hint(text)));
    built_ins_[name] = built_ins_behind(text);
    for (const std::string_view used : names_in(text)) {
      if (used == "pi" || (used.size() == 1 && std::string_view("xyzte").find(used) != used.npos))
        built_ins_[name].emplace(used, value.place());
    }
  } else if (value["table"].present()) {
    value.allow_only({"table"});
    meaning.table = std::make_shared<const Table>(read_table(value["table"], open));
    if (value["table"].is_map())
      from_files_.push_back({name, value["table"]["file"].text(), nullptr, meaning.table});
  } else {
    value.allow_only({"table", "file", "dataset"});
    from_files_.push_back({name, value["file"].text(),
                           std::make_shared<DomainArray>(open_dataset(value, open), value.place()), nullptr});
    meaning.node = names_.graph.array(from_files_.back().array);
  }
  const std::vector<std::string>& variables = names_.graph.variables();
  for (std::size_t n = first_uses_.size(); n < variables.size(); ++n)
    first_uses_[variables[n]] = value.place();
  if (const auto use = first_uses_.find(name); use != first_uses_.end()) {
    if (use->second == value.place()) value.fail("is circular: it uses its own name");
    throw InputError(cat(use->second, ": uses ", name, ", which is defined later (", value.place(),
                         "); a definition may use only earlier ones, so none can be circular"));
  }
  names_.meanings[name] = meaning;
  places_[name] = value.place();
}

void Definitions::require_free(const std::vector<std::string>& variables) const {
  for (const std::string& variable : variables) {
    if (const auto taken = places_.find(variable); taken != places_.end())
      throw InputError(
          cat(taken->second, ": the name ", variable, " is taken by a value of the app's; choose another"));
  }
}

void Definitions::note_variables(const std::vector<std::string>& variables) const {
  require_free(variables);
  if (first_uses_.empty()) return;
  const std::lock_guard lock(asking_);
  asked_.insert(variables.begin(), variables.end());
}

std::map<std::string, std::string> Definitions::built_ins_behind(std::string_view text) const {
  std::map<std::string, std::string> all;
  for (const std::string_view name : names_in(text)) {
    if (const auto used = built_ins_.find(name); used != built_ins_.end())
      all.insert(used->second.begin(), used->second.end());
  }
  return all;
}

Formula Definitions::formula(std::string_view text, const std::string& place,
                             const std::vector<std::string>& variables, std::string_view coordinates) const {
  Formula formula = parse_expression(text, place, names_, variables, coordinates);
  for (const auto& [name, definition] : built_ins_behind(text)) {
    if (std::ranges::count(variables, name) == 0) continue;
    throw InputError(cat(place, ": in '", printable(text), "': ", name,
                         " is a variable of the app's here, but is Ashlar's own ", name, " in ", definition,
                         "; write that expression out in this key"));
  }
  if (const auto& all = Access::data(formula)->variables(); all.size() > variables.size()) {
    const std::string& name = all[variables.size()];
    throw InputError(cat(place, ": in '", printable(text),
                         "': ", unknown_name(name, names_, variables, coordinates), ", which comes from ",
                         first_uses_.at(name)));
  }
  return formula;
}

void Definitions::check_against(std::vector<std::string> components) const {
  require_free(components);
  const std::lock_guard lock(asking_);
  components.insert(components.end(), asked_.begin(), asked_.end());
  for (const auto& [name, place] : first_uses_) {
    if (std::ranges::count(components, name) == 0)
      throw InputError(cat(place, ": ", unknown_name(name, names_, components)));
  }
}

}  // namespace ashlar::detail
