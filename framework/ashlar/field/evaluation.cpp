#include "ashlar/field/evaluation.hpp"

#include <map>

#include "ashlar/expression/graph.hpp"
#include "ashlar/expression/program.hpp"
#include "ashlar/field/formula_rows.hpp"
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

  void sweep_on_host(LaneMachine& lanes, int local, const Box& piece) const {
    const Array4<T> field = fields[local];
    const Range allowed = range;
    const auto set_row = [&](const IntVect& start, int count, bool first_row) {
      const int first = start[0];
      const int j = start[1];
      const int k = start[2];
      const int into = comp;
      prefetch_row(&field(first, j, k, into), count);
      const double* values = run_on_row(lanes, geom, type, start, count, first_row);
      std::int64_t held = 0;
      for (int n = 0; n < count; ++n) held += allowed.holds(values[n]) ? 1 : 0;
      if (held < count) {
        int n = 0;
        while (allowed.holds(values[n])) ++n;
        return refuse(local, start.with(0, start[0] + n), values[n]);
      }
      for (int n = 0; n < count; ++n) field(first + n, j, k, into) = static_cast<T>(values[n]);
    };
    for_each_row_of_lanes(lanes, piece, routine.variables > 0 ? variables[local] : Array4<double>(),
                          routine.variables, set_row);
  }
};

/// A GPU thread takes this many cells of its column through each instruction, which shares the cost of
/// decoding.
inline constexpr int batch_width = 4;

/// Any width has the same room for registers, since a GPU reserves it for every thread that it could run.
constexpr int registers_for(int width) { return num_registers / width; }

template <class T, int Width>
struct GpuEvaluation {
  TableWork work;
  Evaluation<T> evaluation;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int item_index, int thread) const {
    const WorkItem item = work.item(item_index);
    const Column column = item.column(thread);
    const Routine& routine = evaluation.routine;
    alignas(16) double file[registers_for(Width)][Width];
    routine.load_hoisted(file);
    if ((routine.axes & 0b011U) != 0) {
      const RealVect position = evaluation.geom.position({column.i, column.j, 0}, evaluation.type);
      for (int m = 0; m < Width; ++m) {
        file[0][m] = position[0];
        file[1][m] = position[1];
      }
    }
    ASHLAR_DETAIL_NO_UNROLL
    for (int k = column.k_first; k < column.k_end; k += Width)
      set_batch(item.id, {column.i, column.j, k}, column.k_end - k, file);
  }

  // Places beyond the `left` cells of the column repeat its last.
  KOKKOS_FORCEINLINE_FUNCTION void set_batch(int local, const IntVect& first, int left,
                                             double (*file)[Width]) const {
    const Routine& routine = evaluation.routine;
    const auto cell = [&](int m) { return first.with(2, first[2] + Kokkos::min(m, left - 1)); };
    if ((routine.axes & 0b100U) != 0) {
      ASHLAR_DETAIL_UNROLL
      for (int m = 0; m < Width; ++m) file[2][m] = evaluation.geom.position(cell(m), evaluation.type)[2];
    }
    double values[Width];
    ASHLAR_DETAIL_NO_UNROLL
    for (int n = 0; n < routine.variables; ++n) {
      const Array4<double> variable = evaluation.variables[local];
      for (int m = 0; m < Width; ++m) values[m] = variable(cell(m), n);
      for (int m = 0; m < Width; ++m) file[first_variable + n][m] = values[m];
    }
    routine.run(file, values);
    const Array4<T> field = evaluation.fields[local];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < Width; ++m) {
      if (m >= left) break;
      const IntVect index = first.with(2, first[2] + m);
      if (!evaluation.range.holds(values[m])) return evaluation.refuse(local, index, values[m]);
      field(index, evaluation.comp) = static_cast<T>(values[m]);
    }
  }
};

namespace {

// Whether a GPU's threads have columns that fill a batch, judged by the rank's first box.
bool has_deep_columns(const FieldShape& shape) {
  std::int64_t total = 0;
  for (int local = 0; local < shape.num_local(); ++local) total += shape.validbox(local).num_points();
  return total > 0 && gpu_tile(shape.validbox(0).size(), total).depth >= batch_width;
}

template <class T>
void launch_evaluation(const WorkTable& table, const Evaluation<T>& evaluation,
                       [[maybe_unused]] bool in_batches) {
  if (table.empty()) return;
  if constexpr (has_gpu && std::is_same_v<T, double>) {
    if (in_batches && evaluation.routine.registers <= registers_for(batch_width))
      return launch_groups<block_threads, /*BlocksAtOnce=*/3>(
          "ashlar::formula", table.work().count, GpuEvaluation<T, batch_width>{table.work(), evaluation});
  }
  if constexpr (has_gpu) {
    if (on_gpu())
      return launch_groups<block_threads, /*BlocksAtOnce=*/4>("ashlar::formula", table.work().count,
                                                              GpuEvaluation<T, 1>{table.work(), evaluation});
  }
  const auto sweep_share = [&](int share) {
    LaneMachine lanes(evaluation.routine);
    table.work().for_share(
        share, 0, [&](int local, const Box& piece) { evaluation.sweep_on_host(lanes, local, piece); });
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
  const auto evaluate = [&](const WorkTable& table, bool in_batches = false) {
    launch_evaluation(table,
                      Evaluation<T>{program.at(sampling.time), geom, field.type, field.table(), comp,
                                    sampling.variables ? sampling.variables->table() : nullptr,
                                    sampling.allowed.range, on_device.data()},
                      in_batches);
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
    evaluate(grown_table(field, 0), on_gpu() && has_deep_columns(field));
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
