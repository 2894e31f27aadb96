#include "ashlar/expression/lane_machine.hpp"

#include <algorithm>

namespace ashlar::detail {

struct EvaluateAt {
  Routine routine;
  const double* coordinates;
  std::int64_t count;
  double* values;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    double registers[num_registers][1];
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

// One operand is the same in every lane. False for an operation that has no such loop.
bool calculate_with_scalar(Operation operation, int count, const LaneMachine::Value& first,
                           const LaneMachine::Value& second, double* out) {
  if ((first.lanes == nullptr) == (second.lanes == nullptr)) return false;
  const bool is_first = first.lanes == nullptr;
  const double s = is_first ? first.scalar : second.scalar;
  const double* lanes = is_first ? second.lanes : first.lanes;
  const auto apply = [&](const auto& f) {
    each_lane(count, {lanes, lanes, lanes}, out, f);
    return true;
  };
  if (operation == Operation::add) return apply([s](double a, auto...) { return a + s; });
  if (operation == Operation::multiply) return apply([s](double a, auto...) { return a * s; });
  if (operation != Operation::subtract) return false;
  return is_first ? apply([s](double a, auto...) { return s - a; })
                  : apply([s](double a, auto...) { return a - s; });
}

bool any_below(int count, const double* x, double bound) {
  std::int64_t found = 0;
  for (int n = 0; n < count; ++n) found += x[n] < bound ? 1 : 0;
  return found > 0;
}

bool any_above(int count, const double* x, double bound) {
  std::int64_t found = 0;
  for (int n = 0; n < count; ++n) found += x[n] > bound ? 1 : 0;
  return found > 0;
}

// Neighbouring points mostly fall in a few segments. A vectorised loop for each then beats a search for each
// point. `out` is not `x`.
void interpolate_lanes(const double* table, int count, const double* x, double* out) {
  constexpr int most_segments = 8;
  const TableSegments segments(table);
  int first = std::min(segments.find(x[0]), segments.find(x[count - 1]));
  int last = std::max(segments.find(x[0]), segments.find(x[count - 1]));
  const auto are_few = [&] { return last - first < most_segments; };
  while (are_few() && first > 0 && any_below(count, x, segments[first].x0)) --first;
  while (are_few() && last + 1 < segments.size() && any_above(count, x, segments[last].x1)) ++last;
  if (!are_few()) {
    for (int n = 0; n < count; ++n) out[n] = interpolate_table(table, x[n]);
    return;
  }
  each_lane(count, {x, x, x}, out, [segment = segments[first]](double a, auto...) { return segment(a); });
  while (++first <= last) {
    each_lane(count, {x, out, out}, out, [segment = segments[first]](double a, double so_far, auto...) {
      return a > segment.x0 ? segment(a) : so_far;
    });
  }
}

}  // namespace

LaneMachine::LaneMachine(const Routine& routine)
    : routine_(routine),
      buffers_(std::make_unique_for_overwrite<LaneBuffer[]>(routine.registers + num_spare)) {
  const int first_hoisted = first_variable + routine.variables;
  for (int n = first_variable; n < first_hoisted; ++n)
    registers_[n] = {.lanes = input(n), .differs_by_row = true};
  for (int n = 0; n < routine.num_hoisted; ++n)
    registers_[first_hoisted + n] = {.scalar = routine.hoisted[n]};
}

const double* LaneMachine::run(int count) {
  for (int axis = 0; axis < 3; ++axis) registers_[axis] = {.lanes = input(axis), .differs_by_row = true};
  return execute(count, /*first_row=*/true);
}

const double* LaneMachine::run_row(int count, double y, double z, bool first_row) {
  registers_[0] = {.lanes = input(0)};
  registers_[1] = {.scalar = y, .differs_by_row = true};
  registers_[2] = {.scalar = z, .differs_by_row = true};
  return execute(count, first_row);
}

const double* LaneMachine::execute(int count, bool first_row) {
  Value last;
  int kept = 0;
  for (const Instruction& instruction : std::span(routine_.instructions.get(), routine_.length)) {
    Value in[3];
    bool has_lanes = instruction.operation == Operation::array;
    bool differs_by_row = has_lanes;
    for (int which = 0; which < instruction.num_operands; ++which) {
      const int place = instruction.operands[which];
      in[which] = place < last_result    ? registers_[place]
                  : place == last_result ? last
                                         : Value{.scalar = instruction.constant};
      has_lanes = has_lanes || in[which].lanes != nullptr;
      differs_by_row = differs_by_row || in[which].differs_by_row;
    }
    if (has_lanes) {
      const bool is_kept = !differs_by_row && kept < max_kept;
      double* const out = is_kept                             ? spare(first_kept + kept++)
                          : instruction.result == last_result ? spare(3)
                                                              : input(instruction.result);
      if (first_row || !is_kept) lane_results(instruction, in, count, out);
      last = {.lanes = out, .differs_by_row = !is_kept};
    } else {
      last = {.scalar = scalar_result(instruction, in), .differs_by_row = differs_by_row};
    }
    if (instruction.result != last_result) registers_[instruction.result] = last;
  }
  return as_lanes(last, 0, count);
}

double LaneMachine::scalar_result(const Instruction& instruction, const Value (&in)[3]) const {
  if (instruction.operation == Operation::table)
    return interpolate_table(routine_.table_of(instruction), in[0].scalar);
  return calculate(instruction.operation, in[0].scalar, in[1].scalar, in[2].scalar);
}

void LaneMachine::lane_results(const Instruction& instruction, const Value (&in)[3], int count, double* out) {
  const Operation operation = instruction.operation;
  if (operation == Operation::array) return look_up(routine_.array_of(instruction), count, out);
  if (operation == Operation::table) {
    if (in[0].lanes == out) std::copy_n(out, count, spare(0));
    return interpolate_lanes(routine_.table_of(instruction), count,
                             in[0].lanes == out ? spare(0) : in[0].lanes, out);
  }
  if (calculate_with_scalar(operation, count, in[0], in[1], out)) return;
  const double* a = as_lanes(in[0], 0, count);
  const auto operand = [&](int which) {
    return which < instruction.num_operands ? as_lanes(in[which], which, count) : a;
  };
  calculate_lanes(operation, count, {a, operand(1), operand(2)}, out);
}

const double* LaneMachine::as_lanes(const Value& value, int which, int count) {
  if (value.lanes != nullptr) return value.lanes;
  std::fill_n(spare(which), count, value.scalar);
  return spare(which);
}

void LaneMachine::look_up(const ArrayView& array, int count, double* out) const {
  const double* x = registers_[0].lanes;
  const bool in_a_row = registers_[1].lanes == nullptr;
  const auto position = [&](int n) {
    return in_a_row ? RealVect(x[n], registers_[1].scalar, registers_[2].scalar)
                    : RealVect(x[n], registers_[1].lanes[n], registers_[2].lanes[n]);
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
  for (int n = 0; n < count; ++n) out[n] = row[map.along(0, x[n]) - first[0]];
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
      std::copy_n(lanes.run(points), points, values + first);
    }
  });
}

}  // namespace ashlar::detail
