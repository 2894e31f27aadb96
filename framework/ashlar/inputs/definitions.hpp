// The `define` section: names for constants, expressions, tables and arrays.
#pragma once

#include <functional>
#include <mutex>
#include <set>

#include "ashlar/inputs/expression.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

class Definitions {
 public:
  using Open = std::function<StoredArray(const std::string& file, const std::string& dataset)>;

  /// A definition whose values are in a file: an array, or the n x 2 rows of a table.
  struct FromFile {
    std::string name;
    std::string file;  ///< as typed
    std::shared_ptr<DomainArray> array;
    std::shared_ptr<const Table> table;
  };

  /// Reads the section, if there is one, and gives its names to all values that `inputs` returns from now on.
  /// Arrays are opened, and are still to be laid over the domain.
  static void add_to(Inputs& inputs, const Open& open);

  /// Those of `inputs`. There may be none.
  static const Definitions& of(const Inputs& inputs);
  static const Definitions& none();

  /// A key offers these to its expression. An InputError if a definition has the name of one.
  void note_variables(const std::vector<std::string>& variables) const;

  /// The expression of the key at `place`, as `parse_expression` gives it. Also an InputError if a definition
  /// that it uses needs other variables, or gives one of `variables` its built-in meaning.
  Formula formula(std::string_view text, const std::string& place, const std::vector<std::string>& variables,
                  std::string_view coordinates) const;

  /// An InputError if a definition has the name of one of the state's `components`, or uses a name that is
  /// neither among them nor a variable of any key that was read.
  void check_against(std::vector<std::string> components) const;

  const std::vector<FromFile>& from_files() const { return from_files_; }

 private:
  void define(const std::string& name, const InputValue& value, const Open& open);
  void require_free(const std::vector<std::string>& variables) const;

  /// The built-in names that `text` reaches through definitions, each with the place of one that has it.
  std::map<std::string, std::string> built_ins_behind(std::string_view text) const;

  Names names_;
  std::map<std::string, std::map<std::string, std::string>, std::less<>> built_ins_;  // of each expression
  std::map<std::string, std::string> places_;                                         // of each definition
  std::map<std::string, std::string> first_uses_;  // the place that first used each variable
  std::vector<FromFile> from_files_;
  mutable std::mutex asking_;
  mutable std::set<std::string> asked_;  // the variables of the keys that have been read
};

}  // namespace ashlar::detail
