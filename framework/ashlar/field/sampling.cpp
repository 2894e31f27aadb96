#include "ashlar/field/sampling.hpp"

#include <cmath>
#include <exception>

#include "ashlar/expression/graph.hpp"
#include "ashlar/field/evaluation.hpp"
#include "ashlar/field/fab_array.hpp"
#include "ashlar/field/staging.hpp"
#include "ashlar/kernel/launch.hpp"

namespace ashlar {
namespace detail {

void share_formula(const Formula& formula, std::int64_t count,
                   const std::function<void(const Formula&, std::int64_t, std::int64_t)>& work) {
  const int shares = state().threads;
  std::vector<std::exception_ptr> failures(shares);
  launch_shares("ashlar::formula", [&](int share) {
    const std::int64_t first = count * share / shares;
    const std::int64_t end = count * (share + 1) / shares;
    try {
      if (first < end) work(Formula(formula), first, end);
    } catch (...) {
      failures[share] = std::current_exception();
    }
  });
  Host().fence();
  for (const std::exception_ptr& failure : failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void note_arrays_read(const Formula& formula, const Layout& layout, const Geometry& geom) {
  const auto& graph = Access::data(formula);
  if (!graph || layout.boxes().num_cells() != geom.domain().num_points()) return;
  for (const auto& array : graph->arrays()) array->note_read_at_all_cells(geom);
}

void refuse_value(const Formula& formula, double value, const IntVect& index, const RealVect& position,
                  double time, const char* rule) {
  const Formula* condition = std::isnan(value) ? undecided_condition(formula, position, time) : nullptr;
  const Formula& cause = condition != nullptr ? *condition : formula;
  throw InputError(cat(cause.name(), ": is ", value, " at cell ", index, ", where (x, y, z) = ", position,
                       cause.varies_in_time() ? cat(" and t = ", time) : "", "; ", rule));
}

namespace {

template <class T>
void sample_boxes(const Storage<T>& field, int comp, const Sampling& sampling) {
  const Buffer<T> staging(staged_points, "ashlar::samples", Memory::pinned);
  for (const StagedBatch& batch : staging_batches(field, field.type)) {
    share_formula(sampling.formula, batch.back().end(),
                  [&](const Formula& own, std::int64_t first, std::int64_t end) {
                    const StagedPiece* piece = batch.data();
                    for (std::int64_t n = first; n < end; ++n) {
                      while (n >= piece->end()) ++piece;
                      const IntVect index = nth_point(piece->box, n - piece->start);
                      const RealVect position = sampling.geom.position(index, field.type);
                      const double value = own(position, sampling.time);
                      if (!sampling.allowed.range.holds(value))
                        sampling.allowed.refuse(own, value, index, position, sampling.time);
                      staging.data()[n] = static_cast<T>(value);
                    }
                  });
    copy_staged(Towards::field, batch, staging.data(), field, comp);
  }
}

}  // namespace

template <class T>
void set_to_formula(const Storage<T>& field, int comp, Sampling sampling) {
  field.checked(comp, "set");
  field.require_within(sampling.geom.domain());
  if (sampling.variables != nullptr) field.require_alike(*sampling.variables, "set");
  require_variables(sampling.formula, sampling.variables != nullptr ? sampling.variables->ncomp : 0);
  if (!std::is_same_v<T, double>)
    sampling.allowed = {{std::numeric_limits<T>::lowest(), std::numeric_limits<T>::max()},
                        "the field's type cannot hold that"};
  begin_sweep(field.layout);
  succeed_together(field.layout.comm(), [&] {
    if (Access::data(sampling.formula)) return evaluate_on_boxes(field, comp, sampling);
    sample_boxes(field, comp, sampling);
  });
  if (sampling.program == nullptr) note_arrays_read(sampling.formula, field.layout, sampling.geom);
}

template void set_to_formula(const Storage<double>&, int, Sampling);

}  // namespace detail

template <class T>
void FabArray<T>::set(const Formula& formula, const Geometry& geom, int comp, double time) {
  detail::set_to_formula(*data(), comp, {formula, geom, time});
}

template <class T>
void FabArray<T>::set(const Formula& formula, const Geometry& geom, const MultiFab& variables, int comp,
                      double time) {
  detail::set_to_formula(*data(), comp, {formula, geom, time, &detail::storage(variables)});
}

#define ASHLAR_INSTANTIATE(T)                                                   \
  template void FabArray<T>::set(const Formula&, const Geometry&, int, double); \
  template void FabArray<T>::set(const Formula&, const Geometry&, const MultiFab&, int, double);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
