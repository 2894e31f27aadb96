// Turns an expression that a user typed into a Formula.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "ashlar/expression/formula.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar::detail {

/// The names that a user has defined.
struct Names {
  struct Meaning {
    int node = -1;                       ///< in `graph`
    std::shared_ptr<const Table> table;  ///< or else, a function of one number
  };

  Graph graph;  ///< Its variables are the names that the definitions use, and that only an app can give.
  std::map<std::string, Meaning, std::less<>> meanings;
};

/// The coordinates, the time, the constants and the functions.
const std::vector<std::string>& built_in_names();

/// "unknown name 'NAME' (did you mean ...?)", for a name that stands for a value. `coordinates` are those of
/// x, y, z and t that it may suggest.
std::string unknown_name(const std::string& name, const Names& names,
                         const std::vector<std::string>& variables, std::string_view coordinates = "xyzt");

/// An expression in x, y, z, t, `names` and `variables`, as a Formula called `name` that varies only with
/// those that it uses. Throws an InputError that starts with `name` if it is malformed, is over a limit, or
/// is a constant that is not finite. Variables that `names` brings with it come after `variables`.
/// `coordinates` are for `unknown_name`.
Formula parse_expression(std::string_view text, const std::string& name, const Names& names = Names(),
                         const std::vector<std::string>& variables = {},
                         std::string_view coordinates = "xyzt");

/// The same into `names.graph`, and it returns the node. An unknown name becomes a variable there.
int parse_definition(std::string_view text, const std::string& name, Names& names);

}  // namespace ashlar::detail
