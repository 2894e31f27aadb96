// One particle, as a kernel sees it.
#pragma once

#include "ashlar/check/access_check.hpp"
#include "ashlar/particles/particle_arrays.hpp"

namespace ashlar {

/// It lasts for one call of a kernel.
class ConstParticleRef {
 public:
  KOKKOS_FORCEINLINE_FUNCTION ConstParticleRef(const detail::ParticleArrays& arrays, const detail::Home& home,
                                               int index)
      : arrays_(arrays), home_(home), index_(index) {}

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t id() const { return arrays_.id(index_); }

  /// It is const so that `p.position()[0] += dx`, which would change a copy, does not compile.
  // NOLINTNEXTLINE(readability-const-return-type)
  KOKKOS_FORCEINLINE_FUNCTION const RealVect position() const { return arrays_.position(index_); }

  /// Attribute `n` of the options' `reals` or `integers`.
  KOKKOS_FORCEINLINE_FUNCTION double real(int n) const { return real_at(n); }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t integer(int n) const { return integer_at(n); }

  /// The level that it was on when the kernel began, and that level's cell at its position, which must be in
  /// the domain. A new particle is on level 0, unless it was made in another's cells.
  KOKKOS_FORCEINLINE_FUNCTION int level() const { return home_.level; }
  KOKKOS_FORCEINLINE_FUNCTION IntVect cell() const { return home_.measure.cell_at(position()); }

 protected:
  KOKKOS_FORCEINLINE_FUNCTION double& real_at(int n) const {
    return attribute<double>(0, n, arrays_.nreal, "real");
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t& integer_at(int n) const {
    return attribute<std::int64_t>(arrays_.nreal, n, arrays_.ninteger, "integer");
  }

  const detail::ParticleArrays& arrays_;
  const detail::Home& home_;
  int index_;

 private:
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T& attribute(int first, int n, int count, const char* kind) const {
    return detail::particle_attribute<T>(arrays_.columns + detail::ParticleArrays::first_attribute + first,
                                         kind, n, count, index_);
  }
};

/// The same for a kernel that may change the particle.
class ParticleRef : public ConstParticleRef {
 public:
  using ConstParticleRef::ConstParticleRef;

  KOKKOS_FORCEINLINE_FUNCTION double& real(int n) const { return real_at(n); }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t& integer(int n) const { return integer_at(n); }

  /// Any distance, and beyond the domain too. The sides act when the kernel has ended.
  KOKKOS_FORCEINLINE_FUNCTION void move_to(const RealVect& x) const {
    arrays_.set_position(index_, x);
    if (!home_.surely_holds(x)) arrays_.tags[index_] |= detail::tag::stray;
  }

  /// It is gone when the kernel has ended.
  KOKKOS_FORCEINLINE_FUNCTION void remove() const { arrays_.tags[index_] |= detail::tag::removed; }
};

}  // namespace ashlar
