// The kernels behind a ReduceOps: several reductions in one pass.
#pragma once

#include <tuple>
#include <utility>

#include "ashlar/kernel/reduce_kernels.hpp"
#include "ashlar/kernel/reducers.hpp"

namespace ashlar::detail {

template <std::size_t N, class T>
struct Slot {
  T value;
};

template <std::size_t N, class T>
KOKKOS_FORCEINLINE_FUNCTION T& slot(Slot<N, T>& slots) {
  return slots.value;
}
template <std::size_t N, class T>
KOKKOS_FORCEINLINE_FUNCTION const T& slot(const Slot<N, T>& slots) {
  return slots.value;
}

/// A tuple that is trivially copyable, as a message must be, and whose values can start uninitialised.
template <class Places, class... Ts>
struct Slots;

template <std::size_t... N, class... Ts>
struct Slots<std::index_sequence<N...>, Ts...> : Slot<N, Ts>... {
  Slots() = default;

  /// From what a kernel returns.
  template <class Tuple>
  KOKKOS_FORCEINLINE_FUNCTION explicit Slots(const Tuple& tuple)
      : Slot<N, Ts>{static_cast<Ts>(std::get<N>(tuple))}... {}
};

/// Each reduction's values lie together, so that its loops vectorise.
template <std::size_t... N, class... Ts>
struct Lanes<Slots<std::index_sequence<N...>, Ts...>> {
  Slots<std::index_sequence<N...>, Lanes<Ts>...> values;

  template <class Tuple>
  void set(int lane, const Tuple& tuple) {
    (slot<N>(values).set(lane, std::get<N>(tuple)), ...);
  }
};

template <class Work, class Body, class Places, class... Reducers>
struct SeveralKernel;

template <class Work, class Body, std::size_t... N, class... Reducers>
struct SeveralKernel<Work, Body, std::index_sequence<N...>, Reducers...> {
  using Places = std::index_sequence<N...>;
  using Term = Slots<Places, typename Reducers::Term...>;

  /// Where reduction `Which`'s words start.
  template <std::size_t Which>
  static constexpr int offset = ((N < Which ? Reducers::words : 0) + ...);

  Terms<Term, Work, Body> terms;
  SharedWords shared{(Reducers::words + ...)};
  Term identity{std::tuple(Reducers::identity...)};

  KOKKOS_FUNCTION void operator()(int group, int thread) const {
    std::int64_t* const words = shared.copy_for(group);
    Slots<Places, typename Reducers::OnGpu...> own;
    terms.on_gpu_thread(group * block_threads + thread, identity,
                        [&](const Term& term) { (slot<N>(own).add(slot<N>(term), words + offset<N>), ...); });
    (slot<N>(own).finish(thread % warp_lanes, words + offset<N>), ...);
  }

  void on_host(int worker) const {
    Slots<Places, typename Reducers::OnHost...> own;
    terms.on_host(worker,
                  [&own](auto& lanes, int count) { (slot<N>(own).add(slot<N>(lanes).values, count), ...); });
    (slot<N>(own).finish(shared.copy_for(0) + offset<N>), ...);
  }

  /// Waits for the launch.
  auto collect() const {
    Slots<Places, typename Reducers::Partial...> all(std::tuple(Reducers::start()...));
    shared.collect([&all](const std::int64_t* words) {
      ((slot<N>(all) = Reducers::join_words(slot<N>(all), words + offset<N>)), ...);
    });
    return all;
  }
};

template <class Tuple, class Work, class Body, class... Ops, std::size_t... N>
auto reduce_several(const Work& work, const Body& body, const Label& label, ReduceOps<Ops...> /*ops*/,
                    std::index_sequence<N...> /*places*/) {
  static_assert(sizeof...(N) == sizeof...(Ops) && sizeof...(N) > 0,
                "Ashlar: the lambda must return a std::tuple with one number for each of the ReduceOps");
  using Kernel =
      SeveralKernel<Work, Body, std::index_sequence<N...>,
                    typename ReducerFor<Ops, std::remove_cvref_t<std::tuple_element_t<N, Tuple>>>::type...>;
  const Kernel kernel{{work, body}};
  if constexpr (has_gpu) {
    if (on_gpu()) {
      launch_groups<block_threads>(label, kernel.terms.workers / block_threads, kernel);
      return kernel.collect();
    }
  }
  launch_shares(label, [&kernel](int worker) { kernel.on_host(worker); }, Coverage::of_fields(0));
  return kernel.collect();
}

/// This rank's results, in a form that JoinEach can still join with other ranks' without rounding.
template <class Tuple, class Ops, class Work, class Body>
  requires is_reduce_ops<Ops>
auto reduce_locally(const Work& work, const Body& body, const Label& label) {
  static_assert(
      requires { std::tuple_size<Tuple>::value; },
      "Ashlar: with ReduceOps, the lambda must return a std::tuple");
  return reduce_several<Tuple>(work, body, label, Ops{},
                               std::make_index_sequence<std::tuple_size_v<Tuple>>());
}

template <class Ops>
struct JoinEach;

template <class... Ops>
struct JoinEach<ReduceOps<Ops...>> {
  template <std::size_t... N, class... Ts>
  auto operator()(Slots<std::index_sequence<N...>, Ts...> a,
                  const Slots<std::index_sequence<N...>, Ts...>& b) const {
    ((slot<N>(a) = Ops{}(slot<N>(a), slot<N>(b))), ...);
    return a;
  }
};

template <std::size_t... N, class... Ts>
auto finish_reduction(Slots<std::index_sequence<N...>, Ts...> partials) {
  return std::tuple(finish_reduction(slot<N>(partials))...);
}

}  // namespace ashlar::detail
