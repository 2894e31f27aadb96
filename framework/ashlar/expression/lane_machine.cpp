#include "ashlar/expression/lane_machine.hpp"

#include <algorithm>

namespace ashlar::detail {

struct EvaluateAt {
  Routine routine;
  const double* coordinates;
  std::int64_t count;
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    double registers[num_registers];
    values[n] = routine.run({coordinates[n], coordinates[count + n], coordinates[2 * count + n]}, registers);
  }
};

namespace {

struct Operands {
  const double* a;
  const double* b;
  const double* c;
};

// `out` may be one of the operands.
template <class F>
__attribute__((flatten, noinline)) void each_lane(int count, const Operands in, double* out, const F f) {
  ASHLAR_DETAIL_INDEPENDENT
  for (int n = 0; n < count; ++n) out[n] = f(in.a[n], in.b[n], in.c[n]);
}

// Huge angles need a branch that does not vectorise.
bool calculate_small_angles(Operation operation, int count, const Operands& in, double* out) {
  using namespace elementary;
  if (operation != Operation::sin && operation != Operation::cos && operation != Operation::tan) return false;
  std::int64_t small = 0;
  for (int n = 0; n < count; ++n) small += is_small_angle(in.a[n]) ? 1 : 0;
  if (small < count) return false;
  if (operation == Operation::sin)
    each_lane(count, in, out, [](double a, auto...) { return sin_of_small(a); });
  if (operation == Operation::cos)
    each_lane(count, in, out, [](double a, auto...) { return cos_of_small(a); });
  if (operation == Operation::tan)
    each_lane(count, in, out, [](double a, auto...) { return tan_of_small(a); });
  return true;
}

void calculate_lanes(Operation operation, int count, const Operands& in, double* out) {
  if (calculate_small_angles(operation, count, in, out)) return;
  switch (operation) {
#define ASHLAR_CASE(name, value) \
  case Operation::name:          \
    return each_lane(            \
        count, in, out,          \
        [](double a, [[maybe_unused]] double b, [[maybe_unused]] double c) -> double { return value; });
    ASHLAR_DETAIL_ARITHMETIC(ASHLAR_CASE)
    ASHLAR_DETAIL_FUNCTIONS(ASHLAR_CASE)
#undef ASHLAR_CASE
    default:
      return;
  }
}

}  // namespace

LaneMachine::LaneMachine(const Routine& routine) : routine_(routine) {
  for (int n = 0; n < routine.num_hoisted; ++n)
    std::ranges::fill(registers_[first_variable + routine.variables + n], routine.hoisted[n]);
}

const double* LaneMachine::run(int count, bool in_a_row) {
  double* last = result_;
  for (const Instruction& instruction : std::span(routine_.instructions.get(), routine_.length)) {
    const auto operand = [&](int which) -> const double* {
      const int place = instruction.operands[which];
      if (place == immediate) std::fill_n(immediate_, count, instruction.constant);
      return place < last_result ? registers_[place] : place == last_result ? last : immediate_;
    };
    double* const out = instruction.result == last_result ? result_ : registers_[instruction.result];
    if (instruction.operation == Operation::array) {
      look_up(routine_.arrays.get()[static_cast<int>(instruction.constant)], count, in_a_row, out);
    } else if (instruction.operation == Operation::table) {
      const double* table = routine_.tables.get() + static_cast<std::int64_t>(instruction.constant);
      const double* x = operand(0);
      for (int n = 0; n < count; ++n) out[n] = interpolate_table(table, x[n]);
    } else {
      calculate_lanes(instruction.operation, count, {operand(0), operand(1), operand(2)}, out);
    }
    last = out;
  }
  return last;
}

void LaneMachine::look_up(const ArrayView& array, int count, bool in_a_row, double* out) const {
  const auto position = [this](int n) {
    return RealVect(registers_[0][n], registers_[1][n], registers_[2][n]);
  };
  const IntVect first = array.map(position(0));
  const auto& [elements, values] = array.part_for(first);
  if (!in_a_row || !elements.contains(Box(first, array.map(position(count - 1))))) {
    for (int n = 0; n < count; ++n) out[n] = array(position(n));
    return;
  }
  const ElementMap map = array.map;
  const double* row = values + place_in(elements, first);
  ASHLAR_DETAIL_INDEPENDENT
  for (int n = 0; n < count; ++n) out[n] = row[map.along(0, registers_[0][n]) - first[0]];
}

void evaluate_at(const Routine& routine, const double* coordinates, std::int64_t count, double* values) {
  if constexpr (has_gpu) {
    using Policy =
        Kokkos::RangePolicy<Gpu, Kokkos::IndexType<std::int64_t>, Kokkos::LaunchBounds<block_threads>>;
    if (on_gpu())
      return launch("ashlar::formula", Policy(0, count), EvaluateAt{routine, coordinates, count, values});
  }
  const int shares = state().threads;
  launch_shares("ashlar::formula", [&](int share) {
    LaneMachine lanes(routine);
    const std::int64_t end = count * (share + 1) / shares;
    for (std::int64_t first = count * share / shares; first < end; first += LaneMachine::width) {
      const int points = static_cast<int>(std::min<std::int64_t>(LaneMachine::width, end - first));
      for (int axis = 0; axis < 3; ++axis)
        std::copy_n(coordinates + axis * count + first, points, lanes.input(axis));
      std::copy_n(lanes.run(points, /*in_a_row=*/false), points, values + first);
    }
  });
}

}  // namespace ashlar::detail
