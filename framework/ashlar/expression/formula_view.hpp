// A Formula as kernels run it: a flat program for a small register machine.
#pragma once

#include <concepts>

#include "ashlar/check/address.hpp"
#include "ashlar/expression/array_window.hpp"
#include "ashlar/expression/instruction.hpp"
#include "ashlar/expression/table.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar {
namespace detail {

/// A program at one time.
struct Routine {
  Address<const Instruction> instructions;
  Address<const double> tables;
  Address<const ArrayView> arrays;
  int length = 0;
  int variables = 0;
  int num_hoisted = 0;
  double hoisted[max_hoisted] = {};  ///< the values that depend on the time alone

  /// The caller has set the registers of the variables.
  KOKKOS_FORCEINLINE_FUNCTION double run(const RealVect& position, double (&registers)[num_registers]) const {
    for (int axis = 0; axis < 3; ++axis) registers[axis] = position[axis];
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < max_hoisted; ++n) {
      if (n >= num_hoisted) break;
      registers[first_variable + variables + n] = hoisted[n];
    }
    double result = 0;
    ASHLAR_DETAIL_NO_UNROLL
    for (const Instruction *next = instructions.get(), *const end = next + length; next != end; ++next) {
      const Instruction& instruction = *next;
      const auto from = [&](OperandSource source, int which) {
        return source == OperandSource::in_register ? registers[instruction.operands[which]]
               : source == OperandSource::last      ? result
                                                    : instruction.constant;
      };
      switch (instruction.form) {
#define ASHLAR_DETAIL_FORM(name, value, a_from, b_from)                          \
  case form_of(Operation::name, OperandSource::a_from, OperandSource::b_from): { \
    const double a = from(OperandSource::a_from, 0);                             \
    [[maybe_unused]] const double b = from(OperandSource::b_from, 1);            \
    result = value;                                                              \
    break;                                                                       \
  }
#define ASHLAR_DETAIL_UNARY(name, value) \
  ASHLAR_DETAIL_FORM(name, value, last, last) ASHLAR_DETAIL_FORM(name, value, in_register, last)
#define ASHLAR_DETAIL_BINARY(name, value)                   \
  ASHLAR_DETAIL_UNARY(name, value)                          \
  ASHLAR_DETAIL_FORM(name, value, constant, last)           \
  ASHLAR_DETAIL_FORM(name, value, last, constant)           \
  ASHLAR_DETAIL_FORM(name, value, last, in_register)        \
  ASHLAR_DETAIL_FORM(name, value, in_register, in_register) \
  ASHLAR_DETAIL_FORM(name, value, in_register, constant)    \
  ASHLAR_DETAIL_FORM(name, value, constant, in_register)
        ASHLAR_DETAIL_BINARY(add, a + b)
        ASHLAR_DETAIL_BINARY(subtract, a - b)
        ASHLAR_DETAIL_BINARY(multiply, a * b)
        ASHLAR_DETAIL_BINARY(divide, a / b)
        ASHLAR_DETAIL_UNARY(negate, -a)
        ASHLAR_DETAIL_UNARY(square, a * a)
#undef ASHLAR_DETAIL_BINARY
#undef ASHLAR_DETAIL_UNARY
#undef ASHLAR_DETAIL_FORM
        default:
          result = run_uncommon(instruction, position, [&](int which) {
            return from(source_of(instruction.operands[which]), which);
          });
      }
      if (instruction.result != last_result) registers[instruction.result] = result;
    }
    return result;
  }

  template <class Operand>
  KOKKOS_FORCEINLINE_FUNCTION double run_uncommon(const Instruction& instruction, const RealVect& position,
                                                  const Operand& operand) const {
    if (instruction.operation == Operation::table)
      return interpolate_table(tables.get() + static_cast<std::int64_t>(instruction.constant), operand(0));
    if (instruction.operation == Operation::array)
      return arrays.get()[static_cast<int>(instruction.constant)](position);
    return calculate(instruction.operation, operand(0), operand(1), operand(2));
  }
};

}  // namespace detail

/// What a kernel captures to evaluate a Formula at one time. It owns nothing, and is valid while its
/// DeviceFormula lives. Only kernels may call it.
class FormulaView {
 public:
  FormulaView() = default;

  /// `variables` are the values of the names that the expression was read with, in their order. Leaving out
  /// one that it uses ends the program.
  template <std::convertible_to<double>... Values>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const RealVect& position, Values... variables) const {
    static_assert(sizeof...(Values) <= detail::max_variables, "Ashlar: a formula takes at most 32 variables");
    if (static_cast<int>(sizeof...(Values)) < routine_.variables)
      Kokkos::abort("Ashlar: a FormulaView was called without a variable that its expression uses");
    double registers[detail::num_registers];
    [[maybe_unused]] int next = detail::first_variable;
    ((registers[next++] = variables), ...);
    return routine_.run(position, registers);
  }

 private:
  friend struct detail::Access;
  explicit FormulaView(const detail::Routine& routine) : routine_(routine) {}

  detail::Routine routine_;
};

}  // namespace ashlar
