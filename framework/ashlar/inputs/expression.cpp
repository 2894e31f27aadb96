// muparser parses, and its bytecode becomes a Graph.
#include "ashlar/inputs/expression.hpp"

#include <muParser.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <numbers>

#include "ashlar/core/error.hpp"
#include "ashlar/core/no_traps.hpp"
#include "ashlar/inputs/expression_text.hpp"
#include "ashlar/inputs/input_text.hpp"

namespace ashlar::detail {
namespace {

constexpr std::size_t max_expression_length = 10000;
constexpr int any_number = -1;

struct Function {
  const char* name;
  Operation operation;
  int arguments = 1;
};

constexpr Function functions[] = {{"sin", Operation::sin},
                                  {"cos", Operation::cos},
                                  {"tan", Operation::tan},
                                  {"asin", Operation::asin},
                                  {"acos", Operation::acos},
                                  {"atan", Operation::atan},
                                  {"sinh", Operation::sinh},
                                  {"cosh", Operation::cosh},
                                  {"tanh", Operation::tanh},
                                  {"asinh", Operation::asinh},
                                  {"acosh", Operation::acosh},
                                  {"atanh", Operation::atanh},
                                  {"exp", Operation::exp},
                                  {"log", Operation::log},
                                  {"ln", Operation::log},
                                  {"log2", Operation::log2},
                                  {"log10", Operation::log10},
                                  {"sqrt", Operation::sqrt},
                                  {"cbrt", Operation::cbrt},
                                  {"abs", Operation::abs},
                                  {"erf", Operation::erf},
                                  {"erfc", Operation::erfc},
                                  {"floor", Operation::floor},
                                  {"ceil", Operation::ceil},
                                  {"round", Operation::round},
                                  {"sign", Operation::sign},
                                  {"pow", Operation::pow, 2},
                                  {"atan2", Operation::atan2, 2},
                                  {"hypot", Operation::hypot, 2},
                                  {"fmod", Operation::fmod, 2},
                                  {"min", Operation::min, any_number},
                                  {"max", Operation::max, any_number}};

constexpr std::pair<mu::ECmdCode, Operation> operators[] = {
    {mu::cmADD, Operation::add},    {mu::cmSUB, Operation::subtract},  {mu::cmMUL, Operation::multiply},
    {mu::cmDIV, Operation::divide}, {mu::cmPOW, Operation::pow},       {mu::cmLT, Operation::less},
    {mu::cmGT, Operation::less},    {mu::cmLE, Operation::less_equal}, {mu::cmGE, Operation::less_equal},
    {mu::cmEQ, Operation::equal},   {mu::cmNEQ, Operation::not_equal}, {mu::cmLAND, Operation::both},
    {mu::cmLOR, Operation::either}};

// muparser's values are never used. Each variable holds its node, and each function returns what it is: an
// Operation, or below 0 a table.
class Translator {
 public:
  Translator(Graph& graph, const Names& names, bool takes_any_name)
      : graph_(graph),
        names_(names),
        variables_(takes_any_name ? std::vector<std::string>() : graph.variables()),
        takes_any_name_(takes_any_name) {
    parser_.ClearFun();
    parser_.ClearConst();
    parser_.ClearInfixOprt();
    parser_.DefineInfixOprt("-", +[](double) { return code_of(Operation::negate); });
    parser_.DefineInfixOprt("+", +[](double) { return code_of(Operation::copy); });
    // The optimiser rounds differently from what was typed, and takes 0.5 && 1 for false.
    parser_.EnableOptimizer(false);
  }

  int translate(const std::string& text) {
    for (const std::string_view name : names_in(text))
      is_called_[std::string(name)] |= name.data()[name.size()] == '(';
    for (const auto& [name, called] : is_called_) declare(name, called);
    parser_.SetExpr(text);
    const NoTraps no_traps;
    parser_.Eval();  // muparser parses on the first evaluation.
    for (const mu::SToken* token = parser_.GetByteCode().GetBase(); token->Cmd != mu::cmEND; ++token)
      take(*token);
    return stack_.back();
  }

  std::string explain(const mu::ParserError& error, std::string_view coordinates) const {
    for (const auto& [name, called] : is_called_) {
      if (called && parser_.GetVar().contains(name))
        return cat(
            name, " is an array or a value, which takes no arguments; write it alone, or with * to multiply");
    }
    const std::string_view token = error.GetToken();
    const std::string name(token.substr(0, name_length(token)));
    switch (error.GetCode()) {
      case mu::ecUNASSIGNABLE_TOKEN:
        if (name.empty()) return cat("unexpected ", excerpt(trimmed(token)));
        if (parser_.GetFunDef().contains(name)) return cat("'(' must follow ", name);
        if (is_called_.contains(name) && is_called_.at(name)) return unknown_function(name);
        return unknown_name(name, names_, variables_, coordinates);
      case mu::ecUNEXPECTED_VAR:
      case mu::ecUNEXPECTED_VAL:
      case mu::ecUNEXPECTED_FUN:
        return cat("an operator, such as *, is missing before ", excerpt(token));
      case mu::ecUNEXPECTED_ARG:
      case mu::ecTOO_MANY_PARAMS:
        return "too many values between parentheses (write decimals with a point)";
      default:
        return lower_case(printable(error.GetMsg()));
    }
  }

 private:
  std::string unknown_function(const std::string& name) const {
    std::vector<std::string> known;
    for (const auto& [defined, meaning] : names_.meanings) {
      if (meaning.table) known.push_back(defined);
    }
    for (const Function& function : functions) known.emplace_back(function.name);
    return cat("unknown name ", excerpt(name), ' ', suggestion(name, known));
  }

  static double code_of(Operation operation) { return static_cast<double>(operation); }
  template <class... Arguments>
  static double held(void* code, Arguments... /*unused*/) {
    return *static_cast<double*>(code);
  }

  void declare_value(const std::string& name, int node) {
    parser_.DefineVar(name, &codes_.emplace_back(node));
  }

  void declare_function(const std::string& name, double code, int arguments) {
    void* const data = &codes_.emplace_back(code);
    if (arguments == 1) parser_.DefineFunUserData(name, held<double>, data);
    if (arguments == 2) parser_.DefineFunUserData(name, held<double, double>, data);
    if (arguments == any_number) parser_.DefineFunUserData(name, held<const double*, int>, data);
  }

  // An app's variable hides a built-in name, so that one called e is not taken for 2.718.
  void declare(const std::string& name, bool is_called) {
    if (std::ranges::count(variables_, name) > 0) return declare_value(name, graph_.variable(name));
    if (name == "x" || name == "y" || name == "z")
      return declare_value(name, graph_.coordinate(name[0] - 'x'));
    if (name == "t") return declare_value(name, graph_.time());
    if (name == "pi" || name == "_pi") return declare_value(name, graph_.constant(std::numbers::pi));
    if (name == "e" || name == "_e") return declare_value(name, graph_.constant(std::numbers::e));
    for (const Function& function : functions) {
      if (name == function.name)
        return declare_function(name, code_of(function.operation), function.arguments);
    }
    if (const auto defined = names_.meanings.find(name); defined != names_.meanings.end()) {
      const auto& [node, rows] = defined->second;
      if (!rows)
        return declare_value(name, &graph_ == &names_.graph ? node : graph_.copy(names_.graph, node));
      tables_.push_back(rows);
      return declare_function(name, -static_cast<double>(tables_.size()), 1);
    }
    if (takes_any_name_ && !is_called) declare_value(name, graph_.variable(name));
  }

  int pop() {
    const int node = stack_.back();
    stack_.pop_back();
    return node;
  }

  int call(const mu::generic_callable_type& function, int arguments) {
    const double code = arguments == 1   ? function.call_fun<1>(0.0)
                        : arguments == 2 ? function.call_fun<2>(0.0, 0.0)
                                         : function.call_multfun(nullptr, 0);
    if (code < 0) return graph_.table(tables_[static_cast<std::size_t>(-code) - 1], pop());
    const auto operation = static_cast<Operation>(static_cast<int>(code));
    const auto first = stack_.end() - std::abs(arguments);
    int node = arguments == 1 ? graph_.apply(operation, *first) : *first;
    for (auto next = first + 1; next != stack_.end(); ++next) node = graph_.apply(operation, node, *next);
    stack_.erase(first, stack_.end());
    return node;
  }

  // Both sides of a choice stay on the stack until its end.
  void take(const mu::SToken& token) {
    if (token.Cmd == mu::cmIF || token.Cmd == mu::cmELSE) return;
    if (token.Cmd == mu::cmVAL) return stack_.push_back(graph_.constant(token.Val.data2));
    if (token.Cmd == mu::cmVAR) return stack_.push_back(static_cast<int>(*token.Val.ptr));
    if (token.Cmd == mu::cmFUNC) return stack_.push_back(call(token.Fun.cb, token.Fun.argc));
    if (std::ssize(stack_) < (token.Cmd == mu::cmENDIF ? 3 : 2)) throw mu::ParserError("a value is missing");
    int b = pop();
    int a = pop();
    if (token.Cmd == mu::cmENDIF) return stack_.push_back(graph_.apply(Operation::select, pop(), a, b));
    const auto* found = std::ranges::find(operators, token.Cmd, &std::pair<mu::ECmdCode, Operation>::first);
    require(found != std::end(operators), "muparser gave the unknown code ", static_cast<int>(token.Cmd));
    if (token.Cmd == mu::cmGT || token.Cmd == mu::cmGE) std::swap(a, b);
    stack_.push_back(graph_.apply(found->second, a, b));
  }

  Graph& graph_;
  const Names& names_;
  std::vector<std::string> variables_;
  bool takes_any_name_;
  std::map<std::string, bool> is_called_;  // for each name in the text
  mu::Parser parser_;
  std::deque<double> codes_;
  std::vector<std::shared_ptr<const Table>> tables_;
  std::vector<int> stack_;
};

int parse_into(Graph& graph, std::string_view text, const std::string& name, const Names& names,
               std::string_view coordinates) {
  const auto fault = [&](const std::string& why) {
    return InputError(cat(name, ": in '", printable(text), "': ", why));
  };
  if (text.size() > max_expression_length)
    throw fault(cat("is over the limit of ", max_expression_length, " characters"));
  const std::string spelled = respelled(text);
  // Logic that is spelled otherwise shows up as any of several faults.
  const auto malformed = [&](const std::string& why) {
    const std::string hint = logic_hint(spelled);
    return fault(hint.empty() ? why : hint);
  };
  if (const std::string why = silent_fault(spelled); !why.empty()) throw malformed(why);
  Translator translator(graph, names, /*takes_any_name=*/&graph == &names.graph);
  int node = 0;
  try {
    node = translator.translate(spelled);
  } catch (const mu::ParserError& error) {
    throw malformed(translator.explain(error, coordinates));
  }
  const Graph::Node& whole = graph.nodes()[node];
  if (!std::isfinite(whole.value)) throw fault(cat("the value is ", whole.value, ", which is not finite"));
  if (whole.expanded > Graph::max_expanded)
    throw fault(cat("with its names written out, it is over the limit of ", Graph::max_expanded, " terms"));
  return node;
}

}  // namespace

const std::vector<std::string>& built_in_names() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> names = {"x", "y", "z", "t", "pi", "e", "_pi", "_e"};
    for (const Function& function : functions) names.emplace_back(function.name);
    return names;
  }();
  return all;
}

std::string unknown_name(const std::string& name, const Names& names,
                         const std::vector<std::string>& variables, std::string_view coordinates) {
  const std::string unknown =
      cat(name.size() == 1 ? "unknown variable " : "unknown name ", excerpt(name), ' ');
  std::vector<std::string> longer;  // such as the history's columns of a probe or a component
  for (const std::string& variable : variables) {
    if (variable.starts_with(name + '_')) longer.push_back(variable);
  }
  if (!longer.empty()) return cat(unknown, "(did you mean ", one_of(longer), "?)");

  std::vector<std::string> own = variables;
  for (const auto& [defined, meaning] : names.meanings) {
    const bool needs_a_variable =
        !meaning.table && (names.graph.nodes()[meaning.node].uses & Graph::on_variables) != 0;
    if (!needs_a_variable || !variables.empty()) own.push_back(defined);
  }
  // Every single letter is one edit away from any other, and many a short name from pi.
  const std::string near = suggestion(name, own);
  if (name.size() > 1 && near.ends_with("?)")) return unknown + near;
  own.resize(std::min<std::size_t>(own.size(), 12));
  std::vector<std::string> allowed;
  for (const char coordinate : coordinates) allowed.emplace_back(1, coordinate);
  allowed.insert(allowed.end(), own.begin(), own.end());
  allowed.insert(allowed.end(), {"pi", "e"});
  return cat(unknown, "(expected ", one_of(allowed), ')');
}

Formula parse_expression(std::string_view text, const std::string& name, const Names& names,
                         const std::vector<std::string>& variables, std::string_view coordinates) {
  Graph graph(variables);
  return formula_of(graph, parse_into(graph, text, name, names, coordinates)).named(name);
}

int parse_definition(std::string_view text, const std::string& name, Names& names) {
  return parse_into(names.graph, text, name, names, "xyzt");
}

}  // namespace ashlar::detail
