// The density of what particles carry, with the same bits in whatever order they are added.
#pragma once

#include "ashlar/particles/particle_kernels.hpp"

namespace ashlar {

struct DepositOptions {
  ParticleShape shape = ParticleShape::linear;
  int comp = 0;
  bool add = false;  ///< to what the field holds, as for a second species
};

namespace detail {

/// `amounts` has one for each local particle, and `largest` is the greatest of their magnitudes.
void deposit_amounts(const ParticleStore& store, const double* amounts, double largest,
                     const LevelList& density, const DepositOptions& options);

template <class F>
struct KeepAmount {
  F amount;
  double* amounts;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(const ParticleArrays& arrays, const Home& home, int n) const {
    return Kokkos::fabs(amounts[n] = amount(ConstParticleRef(arrays, home, n)));
  }
};

}  // namespace detail

/// Sets the valid points of `density` to the sum of `amount(const ConstParticleRef&)` for each unit of
/// volume. Collective. It is a MultiFab of any centring, or a list of one on cells for each level, and needs
/// no ghosts.
///
/// What would fall beyond a wall is mirrored back, so on boxes that cover the domain the integral is the
/// particles' total. Each share of an amount is cut to a multiple of 2^-56 of the largest, and the shares add
/// exactly.
template <class Density, class F>
  requires std::same_as<Density, MultiFab> || std::same_as<Density, std::vector<MultiFab>>
void deposit(const ParticleContainer& particles, Density& density, const F& amount,
             const DepositOptions& options = {}, const Label& label = Label::here()) {
  if constexpr (detail::check_kernel<F, const ConstParticleRef&>()) {
    const detail::ParticleStore& store = detail::store_of(particles);
    detail::Buffer<double> amounts;
    double largest = 0;
    detail::succeed_together(store.mesh.comm(), [&] {
      amounts = {static_cast<std::size_t>(store.columns.size()), "ashlar::deposit", detail::Memory::scratch};
      largest = detail::reduce_particles<Max>(
          store, detail::particle_body(store, detail::KeepAmount<F>{amount, amounts.data()}), label);
    });
    detail::deposit_amounts(store, amounts.data(), largest, detail::list_levels(density), options);
  }
}

}  // namespace ashlar
