// FabArray's members that move data between boxes: filling ghosts, summing them back, and copying.
#include <exception>

#include "ashlar/exchange/same_layouts.hpp"
#include "ashlar/field/pending_fill.hpp"

namespace ashlar {
namespace detail {
namespace {

Exchange& cached_exchange(const FieldShape& src, const FieldShape& dst, const CopyRule& rule,
                          Combine combine) {
  const Comm& comm = dst.layout.comm();
  require_same_layouts(comm,
                       Access::data(src.layout)->fingerprint + 2 * Access::data(dst.layout)->fingerprint);
  const Points& from = rule.from;
  const Points& to = rule.to;
  const CacheKey key = cache_key("exchange", rule.type, rule.period, from.owned, from.ghosts, from.faces_only,
                                 to.owned, to.ghosts, to.faces_only, rule.in_place, combine);
  const auto make = [&] {
    const CopyPlan plan = plan_copy({src.layout.boxes(), src.layout.owners()},
                                    {dst.layout.boxes(), dst.layout.owners()}, rule, comm.rank());
    return std::make_shared<Exchange>(plan, src.layout.local_boxes(), dst.layout.local_boxes(), combine,
                                      comm);
  };
  return *dst.cache().get<Exchange>(key, make, Access::data(src.layout));
}

template <class T>
Ends<T> in_place(const Storage<T>& field, Components comps, const char* caller) {
  const auto [first, count] = field.checked(comps, caller);
  return {field.table(), field.table(), first, first, count};
}

template <class T>
void transfer(const Storage<T>& src, const Storage<T>& dst, const CopyOptions& options, const Points& from,
              Combine combine, const char* caller) {
  const bool all = options.src_comps.count == Components::all && options.dst_comp == 0;
  require(!all || src.ncomp == dst.ncomp, caller, ": the source has ", src.ncomp,
          " components and the destination ", dst.ncomp);
  const auto [first, count] = src.checked(options.src_comps, caller);
  dst.checked(Components::range(options.dst_comp, count), caller);
  require(src.type == dst.type, caller, ": the source is on ", src.type, " and the destination on ",
          dst.type);
  require(src.layout.comm() == dst.layout.comm(), caller, ": the two layouts have different Comms");
  require(&src != &dst || std::abs(first - options.dst_comp) >= count, caller,
          ": within one field, the two runs of components must not overlap");
  require(all_le(0, options.dst_ghosts) && all_le(options.dst_ghosts, dst.nghost), caller, ": dst_ghosts is ",
          options.dst_ghosts, ", and the destination has ", dst.nghost, " ghost layers");
  const IntVect period = options.periodicity.period();
  require_one_period(src.layout.boxes(), period, "the source");
  begin_sweep(dst.layout);
  Exchange& exchange =
      cached_exchange(src, dst, {dst.type, period, from, {.ghosts = options.dst_ghosts}}, combine);
  exchange.run(Ends<T>{src.table(), dst.table(), first, options.dst_comp, count});
  dst.checks().note_copy(exchange.plan(), options.dst_comp, count);
}

}  // namespace

Exchange& ghost_exchange(const FieldShape& shape, const Geometry& geom, const FillOptions& options) {
  shape.require_within(geom.domain());
  require(all_le(0, options.width), "fill_boundary: the width must not be negative, and is ", options.width);
  const Points ghosts{.ghosts = min(shape.nghost, options.width), .faces_only = options.faces_only};
  return cached_exchange(shape, shape,
                         {shape.type, Periodicity(geom).period(), {.owned = true}, ghosts, true},
                         Combine::replace);
}

}  // namespace detail

template <class T>
PendingFill<T>::PendingFill(std::shared_ptr<detail::Storage<T>> field, const Geometry& geom,
                            const FillOptions& options, FillWalls fill_walls)
    : field_(std::move(field)),
      ends_(detail::in_place(*field_, options.comps, "fill_boundary")),
      exchange_(&detail::ghost_exchange(*field_, geom, options)),
      messages_(exchange_->start(ends_)),
      fill_walls_(std::move(fill_walls)) {
  field_->checks().audit();
}

template <class T>
PendingFill<T>::~PendingFill() noexcept(false) {
  // A rank that is unwinding must not wait for the others.
  if (std::uncaught_exceptions() == 0) finish();
}

template <class T>
void PendingFill<T>::finish() {
  const auto field = std::exchange(field_, nullptr);
  if (!field) return;
  exchange_->finish(ends_, std::move(messages_));
  field->checks().note_exchange(exchange_->plan(), ends_.dst_comp, ends_.ncomp);
  if (fill_walls_) fill_walls_(*field);
}

template <class T>
PendingFill<T> FabArray<T>::start_fill_boundary(const Geometry& geom, const FillOptions& options) {
  const auto [first, count] = data()->checked(options.comps, "fill_boundary");
  data_->note_fill({geom, first, count, options.faces_only, options.width, {}});
  return {data_, geom, options, nullptr};
}

template <class T>
void FabArray<T>::fill_boundary(const Geometry& geom, const FillOptions& options) {
  start_fill_boundary(geom, options).finish();
}

template <class T>
void FabArray<T>::sum_boundary(const Geometry& geom, Components comps) {
  const detail::Ends<T> ends = detail::in_place(*data(), comps, "sum_boundary");
  data_->require_within(geom.domain());
  detail::begin_sweep(layout());
  const detail::CopyRule rule{
      type(), Periodicity(geom).period(), {.ghosts = nghost()}, {.owned = true}, true};
  detail::cached_exchange(*data_, *data_, rule, detail::Combine::add).run(ends);
  fill_boundary(geom, {.comps = comps, .width = 0});
}

template <class T>
void FabArray<T>::copy_from(const FabArray& src, int src_comp, int dst_comp, int ncomp) {
  detail::require(ncomp >= 1, "copy_from: ncomp must be 1 or more, and is ", ncomp);
  copy_from(src, {.src_comps = Components::range(src_comp, ncomp), .dst_comp = dst_comp});
}

template <class T>
void FabArray<T>::copy_from(const FabArray& src, const CopyOptions& options) {
  detail::require(!options.deposit,
                  "copy_from: a deposit gives a point several values, so it needs add_from");
  detail::transfer(*src.data(), *data(), options, {.owned = true}, detail::Combine::replace, "copy_from");
}

template <class T>
void FabArray<T>::add_from(const FabArray& src, const CopyOptions& options) {
  const detail::Points from =
      options.deposit ? detail::Points{.ghosts = src.nghost()} : detail::Points{.owned = true};
  detail::transfer(*src.data(), *data(), options, from, detail::Combine::add, "add_from");
}

#define ASHLAR_INSTANTIATE(T)                                                                    \
  template class PendingFill<T>;                                                                 \
  template PendingFill<T> FabArray<T>::start_fill_boundary(const Geometry&, const FillOptions&); \
  template void FabArray<T>::fill_boundary(const Geometry&, const FillOptions&);                 \
  template void FabArray<T>::sum_boundary(const Geometry&, Components);                          \
  template void FabArray<T>::copy_from(const FabArray&, int, int, int);                          \
  template void FabArray<T>::copy_from(const FabArray&, const CopyOptions&);                     \
  template void FabArray<T>::add_from(const FabArray&, const CopyOptions&);
ASHLAR_DETAIL_FOR_FIELD_TYPES(ASHLAR_INSTANTIATE)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
