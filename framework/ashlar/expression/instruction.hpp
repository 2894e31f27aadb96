// One step of the register machine that runs expressions.
#pragma once

#include "ashlar/expression/operation.hpp"

namespace ashlar::detail {

/// The registers start with the position, the variables and then the hoisted values.
inline constexpr int num_registers = 80;
inline constexpr int first_variable = 3;
inline constexpr int max_variables = 32;
inline constexpr int max_hoisted = 12;

/// An operand is a register, or one of these. A result that only the next instruction reads goes to no
/// register.
inline constexpr std::uint8_t last_result = 254;
inline constexpr std::uint8_t immediate = 255;

/// Where an operand is.
enum class OperandSource : std::uint8_t { in_register, last, constant };

KOKKOS_INLINE_FUNCTION constexpr OperandSource source_of(std::uint8_t operand) {
  return operand < last_result    ? OperandSource::in_register
         : operand == last_result ? OperandSource::last
                                  : OperandSource::constant;
}

/// The commonest operations are numbered together with the sources of their operands, so that one jump
/// decodes them. The rest are 0.
KOKKOS_INLINE_FUNCTION constexpr int form_of(Operation operation, OperandSource a, OperandSource b) {
  if (operation < Operation::add || operation > Operation::square) return 0;
  const int number = static_cast<int>(operation) - static_cast<int>(Operation::add);
  return 1 + 9 * number + 3 * static_cast<int>(a) + static_cast<int>(b);
}

struct alignas(16) Instruction {
  double constant = 0;  ///< the immediate operand, or the place of a table or an array
  Operation operation = Operation::copy;
  std::uint8_t result = last_result;
  std::uint8_t operands[3] = {last_result, last_result, last_result};
  std::uint8_t form = 0;  ///< its `form_of`
  std::uint8_t num_operands = 0;
};

}  // namespace ashlar::detail
