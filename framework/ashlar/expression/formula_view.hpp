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
  int registers = 0;
  unsigned axes = 0;  ///< a bit for each coordinate that it uses
  int num_hoisted = 0;
  double hoisted[max_hoisted] = {};  ///< the values that depend on the time alone

  /// For one point. The caller has set the registers of the variables.
  KOKKOS_FORCEINLINE_FUNCTION double run(const RealVect& position, double (&file)[num_registers][1]) const {
    for (int axis = 0; axis < 3; ++axis) file[axis][0] = position[axis];
    load_hoisted(file);
    double result[1];
    run(file, result);
    return result[0];
  }

  /// A register `file` has a column for each of `Width` points, which go through each instruction together.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void load_hoisted(double (*file)[Width]) const {
    ASHLAR_DETAIL_UNROLL
    for (int n = 0; n < max_hoisted; ++n) {
      if (n >= num_hoisted) break;
      for (double& each : file[first_variable + variables + n]) each = hoisted[n];
    }
  }

  /// The caller has set the coordinates that it uses, the variables and the hoisted values. They are kept.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void run(double (*file)[Width], double (&result)[Width]) const {
    for (double& each : result) each = 0;
    ASHLAR_DETAIL_NO_UNROLL
    for (const Instruction *next = instructions.get(), *const end = next + length; next != end; ++next) {
      const Instruction& instruction = *next;
      const auto from = [&](OperandSource source, int which, int m) {
        return source == OperandSource::in_register ? file[instruction.operands[which]][m]
               : source == OperandSource::last      ? result[m]
                                                    : instruction.constant;
      };
      switch (instruction.form) {
#define ASHLAR_DETAIL_FORM(name, value, a_from, b_from)                        \
  case form_of(Operation::name, OperandSource::a_from, OperandSource::b_from): \
    for (int m = 0; m < Width; ++m) {                                          \
      const double a = from(OperandSource::a_from, 0, m);                      \
      [[maybe_unused]] const double b = from(OperandSource::b_from, 1, m);     \
      result[m] = value;                                                       \
    }                                                                          \
    break;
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
          run_uncommon(instruction, file, result, [&](int which, double(&operand)[Width]) {
            const OperandSource source = source_of(instruction.operands[which]);
            if (source == OperandSource::in_register) {
              for (int m = 0; m < Width; ++m) operand[m] = from(OperandSource::in_register, which, m);
            } else {
              for (int m = 0; m < Width; ++m)
                operand[m] = source == OperandSource::last ? result[m] : instruction.constant;
            }
          });
      }
      if (instruction.result == last_result) continue;
      for (int m = 0; m < Width; ++m) file[instruction.result][m] = result[m];
    }
  }

  template <int Width, class Fetch>
  KOKKOS_FORCEINLINE_FUNCTION void run_uncommon(const Instruction& instruction, double (*file)[Width],
                                                double (&result)[Width], const Fetch& fetch) const {
    const Operation operation = instruction.operation;
    double a[Width];
    fetch(0, a);
    if (operation == Operation::table) {
      const TableSegments segments(table_of(instruction));
      int found[Width];
      segments.find(a, found);
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < Width; ++m) result[m] = segments[found[m]](a[m]);
    } else if (operation == Operation::array) {
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < Width; ++m) result[m] = array_of(instruction)({file[0][m], file[1][m], file[2][m]});
    } else if (Width > 1 && operation == Operation::exp) {
      // The commonest function is worth a copy whose points overlap.
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < Width; ++m) result[m] = elementary::exp(a[m]);
    } else {
      double b[Width];
      double c[Width];
      fetch(1, b);
      fetch(2, c);
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < Width; ++m) result[m] = calculate(operation, a[m], b[m], c[m]);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION const double* table_of(const Instruction& instruction) const {
    return tables.get() + static_cast<std::int64_t>(instruction.constant);
  }
  KOKKOS_FORCEINLINE_FUNCTION const ArrayView& array_of(const Instruction& instruction) const {
    return arrays.get()[static_cast<int>(instruction.constant)];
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
    double registers[detail::num_registers][1];
    [[maybe_unused]] int next = detail::first_variable;
    ((registers[next++][0] = variables), ...);
    return routine_.run(position, registers);
  }

 private:
  friend struct detail::Access;
  explicit FormulaView(const detail::Routine& routine) : routine_(routine) {}

  detail::Routine routine_;
};

}  // namespace ashlar
