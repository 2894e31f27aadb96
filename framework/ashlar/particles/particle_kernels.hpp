// Kernels and reductions over all of a rank's particles in one launch.
#pragma once

#include <tuple>

#include "ashlar/particles/particle_container.hpp"

namespace ashlar {
namespace detail {

template <class Ref, class F>
struct WithParticle {
  F f;
  template <class... Arguments>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(const ParticleArrays& arrays, const Home& home, int n,
                                              const Arguments&... arguments) const {
    return f(Ref(arrays, home, n), arguments...);
  }
};

template <KernelField Field>
std::tuple<const Field&> as_tuple(const Field& field) {
  return std::tie(field);
}
template <KernelField... Fields>
std::tuple<const std::remove_reference_t<Fields>&...> as_tuple(const std::tuple<Fields...>& fields) {
  return fields;
}

/// A field of a kernel, or a tuple of them.
template <class Fields>
concept KernelFields = requires(const Fields& fields) { as_tuple(fields); };

template <class Source>
using ArgumentFrom = std::invoke_result_t<const typename Source::AtHome&, const ParticleArrays&, int>;

/// Calls `launch(body)`, and returns its result.
template <class Ref, class Fields, class F, class Launch>
auto with_particle_body(const ParticleStore& store, const Fields& fields, const F& f, const Launch& launch) {
  const auto with_sources = [&]<class... Sources>(const HeldSource<Sources>&... held) {
    if constexpr (check_kernel<F, const Ref&, const ArgumentFrom<Sources>&...>())
      return launch(particle_body(store, WithParticle<Ref, F>{f}, held.source...));
  };
  return std::apply([&](const auto&... each) { return with_sources(source_for(store, each)...); },
                    as_tuple(fields));
}

}  // namespace detail

/// Calls `f(const ParticleRef&, arguments...)` for each particle, and then redistributes them. Collective.
///
/// `fields` is one field or a tuple of several, such as `std::tie` makes, and `f` gets an argument for each.
/// A field is a MultiFab, a list of one for each level, or a list of FieldLevel. Its argument is a `const
/// Interpolant&`, unless it is passed through `interpolated`.
template <detail::KernelFields Fields, class F>
void ParallelFor(ParticleContainer& particles, const Fields& fields, const F& f,
                 const Label& label = Label::here()) {
  detail::ParticleStore& store = detail::store_of(particles);
  detail::with_particle_body<ParticleRef>(
      store, fields, f, [&](const auto& body) { detail::change_particles(store, 0, body, label); });
}

template <class F>
  requires(!detail::KernelFields<F>)
void ParallelFor(ParticleContainer& particles, const F& f, const Label& label = Label::here()) {
  ParallelFor(particles, std::tie(), f, label);
}

/// The Sum, Min, Max or ReduceOps of `f(const ConstParticleRef&, arguments...)` over all ranks, with
/// the guarantees of `FabArray::sum`.
template <detail::KernelFields Fields, class Op, class F>
  requires std::is_empty_v<Op>
auto ParallelReduce(const ParticleContainer& particles, const Fields& fields, Op /*op*/, const F& f,
                    const Label& label = Label::here()) {
  const detail::ParticleStore& store = detail::store_of(particles);
  const auto local = detail::with_particle_body<ConstParticleRef>(
      store, fields, f, [&](const auto& body) { return detail::reduce_particles<Op>(store, body, label); });
  using Join = std::conditional_t<detail::is_reduce_ops<Op>, detail::JoinEach<Op>, Op>;
  return detail::finish_reduction(store.mesh.comm().all_reduce(local, Join{}));
}

template <class Op, class F>
  requires(std::is_empty_v<Op> && !detail::KernelFields<Op>)
auto ParallelReduce(const ParticleContainer& particles, Op op, const F& f,
                    const Label& label = Label::here()) {
  return ParallelReduce(particles, std::tie(), op, f, label);
}

}  // namespace ashlar
