#include "ashlar/field/evaluation.hpp"

#include <map>

#include "ashlar/expression/graph.hpp"
#include "ashlar/expression/lane_machine.hpp"
#include "ashlar/expression/program.hpp"
#include "ashlar/field/fused.hpp"
#include "ashlar/field/sampling.hpp"

namespace ashlar::detail {

/// The first point in the domain's order whose value was not stored.
struct Refusal {
  static constexpr std::int64_t none = std::numeric_limits<std::int64_t>::max();

  std::int64_t place = none;
  double value = 0;     ///< It is that point's if no other was refused in the same launch.
  double variable = 0;  ///< the first, likewise
};

template <class T>
struct Evaluation {
  Routine routine;
  Geometry geom;
  IndexType type;
  const Array4<T>* fields;
  int comp;
  const Array4<double>* variables;
  Range range;
  Refusal* refusal;

  KOKKOS_FUNCTION void refuse(int local, const IntVect& index, double value) const {
    const std::int64_t place = place_in(convert(geom.domain(), type), index);
    if (place >= Kokkos::atomic_fetch_min(&refusal->place, place)) return;
    Kokkos::atomic_store(&refusal->value, value);
    if (routine.variables > 0) Kokkos::atomic_store(&refusal->variable, variables[local](index, 0));
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int local, const IntVect& index) const {
    double registers[num_registers];
    for (int n = 0; n < routine.variables; ++n) registers[first_variable + n] = variables[local](index, n);
    const double value = routine.run(geom.position(index, type), registers);
    if (!range.holds(value)) return refuse(local, index, value);
    fields[local](index, comp) = static_cast<T>(value);
  }

  // `part` is at most one row of lanes long.
  void sweep_on_host(LaneMachine& lanes, int local, const Box& part) const {
    const int first = part.lo()[0];
    const int count = part.size()[0];
    const Array4<T> field = fields[local];
    const Range allowed = range;
    for (int n = 0; n < count; ++n) lanes.input(0)[n] = geom.position(part.lo().with(0, first + n), type)[0];
    for_each_point(slice(part, 0, first, first), [&](const IntVect& start) {
      const int j = start[1];
      const int k = start[2];
      for (const int axis : {1, 2}) std::fill_n(lanes.input(axis), count, geom.position(start, type)[axis]);
      for (int v = 0; v < routine.variables; ++v) {
        const Array4<const double> variable = variables[local];
        for (int n = 0; n < count; ++n) lanes.input(first_variable + v)[n] = variable(first + n, j, k, v);
      }
      const double* values = lanes.run(count, /*in_a_row=*/true);
      std::int64_t held = 0;
      for (int n = 0; n < count; ++n) held += allowed.holds(values[n]) ? 1 : 0;
      if (held < count) {
        int n = 0;
        while (allowed.holds(values[n])) ++n;
        return refuse(local, {first + n, j, k}, values[n]);
      }
      for (int n = 0; n < count; ++n) field(first + n, j, k, comp) = static_cast<T>(values[n]);
    });
  }
};

template <class T>
struct GpuEvaluation {
  TableWork work;
  Evaluation<T> evaluation;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item_index, int thread) const {
    const WorkItem item = work.item(item_index);
    const Column column = item.column(thread);
    ASHLAR_DETAIL_NO_UNROLL
    for (int k = column.k_first; k < column.k_end; ++k) evaluation(item.id, {column.i, column.j, k});
  }
};

namespace {

template <class T>
void launch_evaluation(const WorkTable& table, const Evaluation<T>& evaluation) {
  if (table.empty()) return;
  if constexpr (has_gpu) {
    if (on_gpu())
      return launch_groups<block_threads>("ashlar::formula", table.work().count,
                                          GpuEvaluation<T>{table.work(), evaluation});
  }
  const auto sweep_share = [&](int share) {
    LaneMachine lanes(evaluation.routine);
    table.work().for_share(share, 0, [&](int local, const Box& piece) {
      // Several rows at a time, so that x is seldom worked out, and memory is still written in long runs.
      for (const Box& part : split_by_size(piece, {LaneMachine::width, 16, piece.size()[1] < 16 ? 16 : 1}))
        evaluation.sweep_on_host(lanes, local, part);
    });
  };
  launch_shares("ashlar::formula", sweep_share, Coverage::of_fields(0));
}

// The rank's points, by the block of `array` that holds them, in the order of its file.
auto regions_by_block(const FieldShape& shape, const Geometry& geom, const DomainArray& array) {
  const IntVect block_size = array.block_size();
  const auto block_of = [&](const IntVect& index) {
    return coarsen(array.map()(geom.position(index, shape.type)), block_size);
  };
  const auto cut = [&](Box rest, int axis, const auto& next) {
    while (!rest.empty()) {
      const int lo = rest.lo()[axis];
      const IntVect block = block_of(rest.lo());
      int end = lo + 1;
      while (end <= rest.hi()[axis] && block_of(rest.lo().with(axis, end)) == block) ++end;
      next(slice(rest, axis, lo, end - 1));
      rest = slice(rest, axis, end, rest.hi()[axis]);
    }
  };
  std::map<std::int64_t, std::vector<Region>> regions;
  for (int local = 0; local < shape.num_local(); ++local) {
    const auto add = [&](const Box& box) {
      regions[place_in(array.elements(), block_of(box.lo()))].push_back({box, local});
    };
    cut(shape.validbox(local), 2,
        [&](const Box& slab) { cut(slab, 1, [&](const Box& rows) { cut(rows, 0, add); }); });
  }
  return regions;
}

Extent extent_of(const std::vector<Region>& regions, const Geometry& geom, IndexType type) {
  IntVect lo = regions.front().box.lo();
  IntVect hi = lo;
  for (const Region& region : regions) {
    lo = min(lo, region.box.lo());
    hi = max(hi, region.box.hi());
  }
  return {geom.position(lo, type), geom.position(hi, type)};
}

}  // namespace

void Allowed::refuse(const Formula& formula, double value, const IntVect& index, const RealVect& position,
                     double time, const std::string& note) const {
  refuse_value(formula, value, index, position, time,
               cat(note, std::isfinite(value) ? rule : "it must be finite").c_str());
}

template <class T>
void evaluate_on_boxes(const Storage<T>& field, int comp, const Sampling& sampling) {
  const Formula& expression = sampling.formula;
  const Geometry& geom = sampling.geom;
  std::optional<Program> own;
  const Program& program = sampling.program != nullptr ? *sampling.program : own.emplace(expression);
  const Buffer<Refusal> on_device(std::vector<Refusal>(1), "ashlar::refusal");
  const auto evaluate = [&](const WorkTable& table) {
    launch_evaluation(table, Evaluation<T>{program.at(sampling.time), geom, field.type, field.table(), comp,
                                           sampling.variables ? sampling.variables->table() : nullptr,
                                           sampling.allowed.range, on_device.data()});
  };
  const auto refusal = [&] {
    Refusal on_host;
    copy_to_host(&on_host, on_device.data(), sizeof(Refusal));
    return on_host;
  };
  const auto evaluate_with_arrays = [&](const std::vector<Region>& regions) {
    if (own) own->load_arrays(std::vector{extent_of(regions, geom, field.type)}, Memory::pinned);
    evaluate(WorkTable(regions));
  };

  // Arrays pass through a block at a time, so a rank never holds its whole share of one.
  if (const auto& arrays = Access::data(expression)->arrays(); arrays.empty() || !own) {
    evaluate(grown_table(field, 0));
  } else {
    const auto size = [](const auto& array) { return array->elements().num_points(); };
    for (const auto& block : regions_by_block(field, geom, **std::ranges::max_element(arrays, {}, size)))
      evaluate_with_arrays(block.second);
  }
  const std::int64_t place = refusal().place;
  if (place == Refusal::none) return;

  const IntVect index = nth_point(convert(geom.domain(), field.type), place);
  const Refusal afresh;
  copy_to_device(on_device.data(), &afresh, sizeof(Refusal));
  for (int local = 0; local < field.num_local() && refusal().place == Refusal::none; ++local) {
    if (field.validbox(local).contains(index)) evaluate_with_arrays({{Box(index, index, field.type), local}});
  }
  const std::string note = expression.uses_variable(0) ? cat(Access::data(expression)->variables()[0], " is ",
                                                             refusal().variable, " there, and ")
                                                       : "";
  sampling.allowed.refuse(expression, refusal().value, index, geom.position(index, field.type), sampling.time,
                          note);
}

#define ASHLAR_INSTANTIATE(T) template void evaluate_on_boxes(const Storage<T>&, int, const Sampling&);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar::detail
