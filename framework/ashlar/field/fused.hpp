// Kernels and reductions over all of a rank's boxes in one launch.
#pragma once

#include <tuple>
#include <utility>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/kernel/reduce_several.hpp"

namespace ashlar {

/// Makes a fused ParallelFor cover this many ghost layers too.
struct Grow {
  IntVect width;
};

namespace detail {

/// The boxes `pieces_of(local)` for each place among the local boxes, with that place as their id. It is kept
/// in the layout's cache.
template <class Pieces>
const WorkTable& cached_table(const FieldShape& shape, const CacheKey& key, const Pieces& pieces_of) {
  return *shape.cache().get<WorkTable>(key, [&] {
    std::vector<Region> regions;
    regions.reserve(shape.num_local());
    for (int local = 0; local < shape.num_local(); ++local) {
      for (const Box& piece : pieces_of(local)) regions.push_back({piece, local});
    }
    return std::make_shared<WorkTable>(regions);
  });
}

/// The valid points of each local box, with `width` ghost layers.
const WorkTable& grown_table(const FieldShape& shape, const IntVect& width);

/// The points that this rank owns.
const WorkTable& owned_table(const FieldShape& shape, const Periodicity& periodicity);

/// An Error unless one launch over the first of `fields`, and `width` ghost layers, can take them all.
void begin_fused(std::initializer_list<const FieldShape*> fields, const IntVect& width);

template <class Field>
using ViewOf = Array4<
    std::conditional_t<std::is_const_v<Field>, const typename Field::value_type, typename Field::value_type>>;

template <class Field>
KOKKOS_FORCEINLINE_FUNCTION ViewOf<Field> view_in(const void* table, int local) {
  return static_cast<const Array4<typename Field::value_type>*>(table)[local];
}

/// A kernel with its last arguments bound, one layer for each.
template <class F, class... Views>
struct WithViews {
  F f;
  KOKKOS_FORCEINLINE_FUNCTION static WithViews make(const F& kernel) { return {kernel}; }

  template <class... Bound>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int i, int j, int k, const Bound&... bound) const {
    return f(i, j, k, bound...);
  }
};

template <class F, class View, class... Later>
struct WithViews<F, View, Later...> {
  View view;
  WithViews<F, Later...> rest;
  KOKKOS_FORCEINLINE_FUNCTION static WithViews make(const F& kernel, const View& first,
                                                    const Later&... later) {
    return {first, WithViews<F, Later...>::make(kernel, later...)};
  }

  template <class... Bound>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int i, int j, int k, const Bound&... bound) const {
    return rest(i, j, k, bound..., view);
  }
};

/// Gives the user's lambda one box's views, which then stay in registers.
template <class F, class... Fields>
struct FusedBody {
  F f;
  const void* tables[sizeof...(Fields)];

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int local) const {
    return bind(local, std::index_sequence_for<Fields...>());
  }

  template <std::size_t... N>
  KOKKOS_FORCEINLINE_FUNCTION auto bind(int local, std::index_sequence<N...> /*places*/) const {
    return with_views(view_in<Fields>(tables[N], local)...);
  }

  KOKKOS_FORCEINLINE_FUNCTION auto with_views(const ViewOf<Fields>&... views) const {
    return WithViews<F, ViewOf<Fields>...>::make(f, views...);
  }
};

/// The kernel that gives one component of a field.
template <class T>
struct ComponentOf {
  int n;
  KOKKOS_FUNCTION T operator()(int i, int j, int k, const Array4<const T>& u) const { return u(i, j, k, n); }
};

template <class T>
std::tuple<FabArray<T>&> tied(FabArray<T>& field) {
  return std::tie(field);
}
template <class T>
std::tuple<const FabArray<T>&> tied(const FabArray<T>& field) {
  return std::tie(field);
}
template <class... Fields>
std::tuple<Fields&...> tied(const std::tuple<Fields&...>& fields) {
  return fields;
}

/// A field, or a `std::tie` of fields.
template <class Fields>
concept FieldList = requires(Fields& fields) { tied(fields); };

template <class F, class... Fields>
constexpr bool check_fused(const std::tuple<Fields&...>* /*list*/) {
  return check_kernel<F, int, int, int, const ViewOf<Fields>&...>();
}

template <class F, class... Fields>
auto fuse(const F& f, const IntVect& width, std::tuple<Fields&...> fields) {
  const auto body_of = [&](Fields&... each) {
    begin_fused({&storage(each)...}, width);
    return FusedBody<F, Fields...>{f, {storage(each).table()...}};
  };
  return std::apply(body_of, fields);
}

template <class List, class F>
void for_fields(const List& list, const IntVect& width, const F& f, const Label& label) {
  const auto body = fuse(f, width, list);
  const FieldShape& shape = storage(std::get<0>(list));
  if constexpr (has_gpu) {
    // One box's views can go as the kernel's arguments, which leaves registers for more threads.
    if (on_gpu() && shape.num_local() == 1) {
      const auto bind = [&](const auto&... each) { return body.with_views(storage(each).array(0)...); };
      using Bound = decltype(std::apply(bind, list));
      return for_box_on_gpu(grow(shape.validbox(0), width), 1, IgnoreComponent<Bound>{std::apply(bind, list)},
                            label);
    }
  }
  for_each_cell(grown_table(shape, width), body, label, Coverage::of_fields(width));
}

/// Joins the ranks' results for the fields of `list`. A checked build uses this collective call to check
/// their ghosts against the sources on other ranks.
template <class Op, class List, class Local>
auto join_ranks(const List& list, const Local& local) {
  std::apply([](const auto&... each) { (storage(each).checks().audit(), ...); }, list);
  using Join = std::conditional_t<is_reduce_ops<Op>, JoinEach<Op>, Op>;
  return finish_reduction(std::get<0>(list).layout().comm().all_reduce(local, Join{}));
}

}  // namespace detail

/// Calls `f(i, j, k, views...)` for each valid point of the first field, and `ghosts` layers round its boxes.
/// `fields` is one field or a `std::tie` of several, and `f` gets an Array4 of each. Their layouts must match
/// the first one's. The view of a coarser or finer field has that field's own indices.
template <detail::FieldList Fields, class F>
void ParallelFor(Fields&& fields, const Grow& ghosts, const F& f, const Label& label = Label::here()) {
  const auto list = detail::tied(fields);
  if constexpr (detail::check_fused<F>(static_cast<decltype(&list)>(nullptr))) {
    detail::for_fields(list, ghosts.width, f, label);
  }
}

template <detail::FieldList Fields, class F>
void ParallelFor(Fields&& fields, const F& f, const Label& label = Label::here()) {
  ParallelFor(fields, Grow{0}, f, label);
}

/// The Sum, Min, Max or ReduceOps of `f(i, j, k, views...)` over all ranks, with the guarantees of
/// `FabArray::sum`.
template <detail::FieldList Fields, class Op, class F>
  requires std::is_empty_v<Op>
auto ParallelReduce(Fields&& fields, const Periodicity& periodicity, Op /*op*/, const F& f,
                    const Label& label = Label::here()) {
  const auto list = detail::tied(fields);
  detail::check_fused<F>(static_cast<decltype(&list)>(nullptr));
  const auto body = detail::fuse(f, 0, list);
  const detail::WorkTable& table = detail::owned_table(detail::storage(std::get<0>(list)), periodicity);
  using Value = decltype(body(0)(0, 0, 0));
  return detail::join_ranks<Op>(list, detail::reduce_locally<Value, Op>(table.work(), body, label));
}

template <detail::FieldList Fields, class Op, class F>
  requires std::is_empty_v<Op>
auto ParallelReduce(Fields&& fields, Op op, const F& f, const Label& label = Label::here()) {
  return ParallelReduce(fields, Periodicity(), op, f, label);
}

}  // namespace ashlar
