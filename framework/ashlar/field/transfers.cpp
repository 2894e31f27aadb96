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
  const CacheKey key =
      cache_key("exchange", rule.type, rule.ghosts, rule.period, rule.faces_only, rule.in_place, combine);
  const auto make = [&] {
    CopyPlan plan = plan_copy({src.layout.boxes(), src.layout.owners()},
                              {dst.layout.boxes(), dst.layout.owners()}, rule, comm.rank());
    if (combine == Combine::add) plan = reversed(plan);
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

CopyRule ghost_rule(const FieldShape& shape, const Geometry& geom, const FillOptions& options) {
  shape.require_within(geom.domain());
  require(all_le(0, options.width), "fill_boundary: the width must not be negative, and is ", options.width);
  return {shape.type, min(shape.nghost, options.width), Periodicity(geom).period(), options.faces_only, true};
}

}  // namespace

Exchange& ghost_exchange(const FieldShape& shape, const Geometry& geom, const FillOptions& options) {
  return cached_exchange(shape, shape, ghost_rule(shape, geom, options), Combine::replace);
}

}  // namespace detail

template <class T>
PendingFill<T>::PendingFill(std::shared_ptr<detail::Storage<T>> field, const Geometry& geom,
                            const FillOptions& options, FillWalls fill_walls)
    : field_(std::move(field)),
      ends_(detail::in_place(*field_, options.comps, "fill_boundary")),
      exchange_(&detail::ghost_exchange(*field_, geom, options)),
      messages_(&exchange_->start(ends_)),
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
  exchange_->finish(ends_, *messages_);
  field->checks().note_exchange(exchange_->plan(), ends_.dst_comp, ends_.ncomp);
  if (fill_walls_) fill_walls_(*field);
}

template <class T>
PendingFill<T> FabArray<T>::start_fill_boundary(const Geometry& geom, const FillOptions& options) {
  const auto [first, count] = data()->checked(options.comps, "fill_boundary");
  data_->note_fill({geom, first, count, options.faces_only, options.width, {}, {}});
  return {data_, geom, options, nullptr};
}

template <class T>
void FabArray<T>::fill_boundary(const Geometry& geom, const FillOptions& options) {
  start_fill_boundary(geom, options).finish();
}

template <class T>
void FabArray<T>::sum_boundary(const Geometry& geom, Components comps) {
  const detail::Ends<T> ends = detail::in_place(*data(), comps, "sum_boundary");
  detail::begin_sweep(layout());
  detail::cached_exchange(*data_, *data_, detail::ghost_rule(*data_, geom, {}), detail::Combine::add)
      .run(ends);
  fill_boundary(geom, {.comps = comps, .width = 0});
}

template <class T>
void FabArray<T>::copy_from(const FabArray& src, int src_comp, int dst_comp, int ncomp) {
  detail::require(ncomp >= 1, "copy_from: ncomp must be 1 or more, and is ", ncomp);
  src.data()->checked(Components::range(src_comp, ncomp), "copy_from");
  data()->checked(Components::range(dst_comp, ncomp), "copy_from");
  detail::require(src.type() == type(), "copy_from: the source is on ", src.type(),
                  " and the destination on ", type());
  detail::require(src.layout().comm() == layout().comm(), "copy_from: the two layouts have different Comms");
  detail::require(&src != this || std::abs(src_comp - dst_comp) >= ncomp,
                  "copy_from: within one field, the two runs of components must not overlap");
  detail::begin_sweep(layout());
  detail::cached_exchange(*src.data_, *data_, {type(), 0, 0}, detail::Combine::replace)
      .run(detail::Ends<T>{src.data_->table(), data_->table(), src_comp, dst_comp, ncomp});
}

template <class T>
void FabArray<T>::copy_from(const FabArray& src) {
  detail::require(src.ncomp() == ncomp(), "copy_from: the source has ", src.ncomp(),
                  " components and the destination ", ncomp());
  copy_from(src, 0, 0, ncomp());
}

#define ASHLAR_INSTANTIATE(T)                                                                    \
  template class PendingFill<T>;                                                                 \
  template PendingFill<T> FabArray<T>::start_fill_boundary(const Geometry&, const FillOptions&); \
  template void FabArray<T>::fill_boundary(const Geometry&, const FillOptions&);                 \
  template void FabArray<T>::sum_boundary(const Geometry&, Components);                          \
  template void FabArray<T>::copy_from(const FabArray&, int, int, int);                          \
  template void FabArray<T>::copy_from(const FabArray&);
ASHLAR_INSTANTIATE(double)
ASHLAR_INSTANTIATE(float)
ASHLAR_INSTANTIATE(int)
#undef ASHLAR_INSTANTIATE

}  // namespace ashlar
