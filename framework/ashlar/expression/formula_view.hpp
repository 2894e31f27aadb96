// A Formula as kernels run it: a flat program for a small register machine.
#pragma once

#include <concepts>

#include "ashlar/check/address.hpp"
#include "ashlar/expression/array_window.hpp"
#include "ashlar/expression/operation.hpp"
#include "ashlar/expression/table.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar {
namespace detail {

/// The registers start with the position, the variables and then the hoisted values.
inline constexpr int num_registers = 80;
inline constexpr int first_variable = 3;
inline constexpr int max_variables = 32;
inline constexpr int max_hoisted = 12;

/// An operand is a register, or one of these. A result that only the next instruction reads goes to no
/// register.
inline constexpr std::uint8_t last_result = 254;
inline constexpr std::uint8_t immediate = 255;

struct alignas(16) Instruction {
  double constant = 0;  ///< the immediate operand, or the place of a table or an array
  Operation operation = Operation::copy;
  std::uint8_t result = last_result;
  std::uint8_t operands[3] = {last_result, last_result, last_result};
};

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
    for (int n = 0; n < length; ++n) {
      const Instruction instruction = instructions.get()[n];
      const auto operand = [&](int which) {
        const int place = instruction.operands[which];
        return place < last_result ? registers[place] : place == last_result ? result : instruction.constant;
      };
      const double a = operand(0);
      const double b = operand(1);
      const double c = instruction.operation == Operation::select ? operand(2) : 0;
      switch (instruction.operation) {
#define ASHLAR_DETAIL_CASE(name, value) \
  case Operation::name:                 \
    result = value;                     \
    break;
        ASHLAR_DETAIL_ARITHMETIC(ASHLAR_DETAIL_CASE)
#undef ASHLAR_DETAIL_CASE
        case Operation::table:
          result = interpolate_table(tables.get() + static_cast<std::int64_t>(instruction.constant), a);
          break;
        case Operation::array:
          result = arrays.get()[static_cast<int>(instruction.constant)](
              {registers[0], registers[1], registers[2]});
          break;
        default:
          result = calculate(instruction.operation, a, b, c);
      }
      if (instruction.result != last_result) registers[instruction.result] = result;
    }
    return result;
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
  KOKKOS_FUNCTION double operator()(const RealVect& position, Values... variables) const {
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
