// The launches over a rank's particles that users' kernels run in.
#pragma once

#include "ashlar/kernel/index_loop.hpp"
#include "ashlar/kernel/reduce_several.hpp"
#include "ashlar/particles/kernel_fields.hpp"
#include "ashlar/particles/particle_ref.hpp"
#include "ashlar/particles/particle_store.hpp"

namespace ashlar::detail {

/// Calls `visit(home, first, end)` for runs of particles that share a home, as neighbours mostly do.
template <class Visit>
void for_each_run(const int* tags, int first, int end, int longest, const Visit& visit) {
  while (first < end) {
    const int own = tags[first];
    const int limit = first + std::min(longest, end - first);
    int differences = 0;
    for (int n = first; n < limit; ++n) differences |= tags[n] ^ own;
    int last = differences == 0 ? limit : first + 1;
    while (last < limit && tags[last] == own) ++last;
    visit(tag::owner(own), first, last);
    first = last;
  }
}

/// Calls `kernel(arrays, home, n, arguments...)` for a particle n, with an argument from each source.
template <class Kernel, class Places, class... Sources>
struct ParticleBody;

template <class Kernel, std::size_t... N, class... Sources>
struct ParticleBody<Kernel, std::index_sequence<N...>, Sources...> : Slot<N, Sources>... {
  ParticleArrays arrays;
  Kernel kernel;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int n) const {
    const int home = tag::owner(arrays.tags[n]);
    return kernel(arrays, arrays.homes[home], n,
                  typename Sources::AtHome(slot<N>(*this), home, arrays.homes[home].measure)(arrays, n)...);
  }

  void sweep(int home, int first, int end) const {
    sweep_with(arrays.homes[home], first, end,
               typename Sources::Batch(slot<N>(*this), arrays, home, first, end)...);
  }

  // The home is a copy, so that the compiler keeps what the kernel needs of it in registers.
  void sweep_with(const Home home, int first, int end, const typename Sources::Batch&... batches) const {
    ASHLAR_DETAIL_INDEPENDENT
    for (int n = first; n < end; ++n) kernel(arrays, home, n, batches(arrays, n)...);
  }
};

template <class Kernel, class... Sources>
auto particle_body(const ParticleStore& store, const Kernel& kernel, const Sources&... sources) {
  return ParticleBody<Kernel, std::index_sequence_for<Sources...>, Sources...>{
      {sources}..., store.arrays(), kernel};
}

template <class Body>
ASHLAR_DETAIL_FLATTEN void sweep_particles(int first, int end, const Body body) {
  for_each_run(body.arrays.tags, first, end, particle_batch,
               [&body](int home, int start, int stop) { body.sweep(home, start, stop); });
}

/// For each local particle from `first` on.
template <class Body>
void for_each_particle(const ParticleStore& store, int first, const Body& body, const Label& label) {
  const int end = store.columns.size();
  if (first == end) return;
  if constexpr (has_gpu) {
    if (on_gpu()) return for_each_index_on_gpu(first, end, body, label);
  }
  const auto sweep_share = [=, shares = state().threads](int share) {
    sweep_particles(start_of_share(first, end, share, shares), start_of_share(first, end, share + 1, shares),
                    body);
  };
  launch_shares(label, sweep_share, Coverage::of_fields(0));
}

/// A body as that of a reduction over a row of cells.
template <class Body>
struct AsRow {
  Body body;
  KOKKOS_FORCEINLINE_FUNCTION const AsRow& operator()(int /*id*/) const { return *this; }
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int n, int /*j*/, int /*k*/) const { return body(n); }
};

/// This rank's part of a reduction over what `body` gives for each particle.
template <class Op, class Body>
auto reduce_particles(const ParticleStore& store, const Body& body, const Label& label) {
  const BoxWork row(Box(0, {store.columns.size() - 1, 0, 0}));
  return reduce_locally<std::remove_cvref_t<decltype(body(0))>, Op>(row, AsRow<Body>{body}, label);
}

/// `for_each_particle` for a body that may leave strays, and their settling. Collective.
template <class Body>
void change_particles(ParticleStore& store, int first, const Body& body, const Label& label) {
  if constexpr (checked_build) {
    // A fault that one rank's particles meet must not leave the others waiting.
    const Outcome own = attempt([&] { for_each_particle(store, first, body, label); });
    store.failure = first_failure(store.mesh.comm(), own).message;
    require(store.failure.empty(), store.failure);
  } else {
    for_each_particle(store, first, body, label);
  }
  settle(store);
}

}  // namespace ashlar::detail
