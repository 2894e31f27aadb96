// The two ways in which a kernel over particles takes a field.
#pragma once

#include "ashlar/particles/interpolant.hpp"
#include "ashlar/particles/level_list.hpp"

namespace ashlar {
namespace detail {

template <int NComp, ParticleShape Shape>
struct Interpolated {
  LevelList levels;
  int first_comp;
};

}  // namespace detail

/// In place of `field`, it gives a kernel `NComp` components at the position that its particle starts from,
/// as a `const Kokkos::Array<double, NComp>&`. They have an Interpolant's bits, and on a CPU come sooner.
template <int NComp, ParticleShape Shape = ParticleShape::linear, detail::OnLevels Field>
detail::Interpolated<NComp, Shape> interpolated(const Field& field, int first_comp = 0) {
  return {detail::list_levels(field), first_comp};
}

namespace detail {

/// The most particles that a CPU thread interpolates to at once.
inline constexpr int particle_batch = 128;

/// Component c at particle `first + n` goes to `values[c * particle_batch + n]`.
template <ParticleShape Shape>
void interpolate_batch(const Array4<const double>& field, const CellMeasure& measure, Components comps,
                       const ParticleArrays& arrays, int first, int count, double* values);

// Each source below has a view of its field for each home. Its `AtHome(source, home, measure)(arrays, n)` is
// the kernel's argument for particle n. `Batch` is the same for a CPU, which may work ahead.

struct WholeField {
  const Array4<const double>* views;

  struct AtHome {
    Interpolant field;
    KOKKOS_FORCEINLINE_FUNCTION AtHome(const WholeField& source, int home, const CellMeasure& measure)
        : field(source.views[home], measure) {}
    KOKKOS_FORCEINLINE_FUNCTION const Interpolant& operator()(const ParticleArrays& /*arrays*/,
                                                              int /*n*/) const {
      return field;
    }
  };

  struct Batch : AtHome {
    Batch(const WholeField& source, const ParticleArrays& arrays, int home, int /*first*/, int /*end*/)
        : AtHome(source, home, arrays.homes[home].measure) {}
  };
};

template <int NComp, ParticleShape Shape>
struct FieldAtParticles {
  using Values = Kokkos::Array<double, NComp>;

  const Array4<const double>* views;
  int first_comp;

  struct AtHome {
    Interpolant field;
    int first_comp;

    KOKKOS_FORCEINLINE_FUNCTION AtHome(const FieldAtParticles& source, int home, const CellMeasure& measure)
        : field(source.views[home], measure), first_comp(source.first_comp) {}

    KOKKOS_FORCEINLINE_FUNCTION Values operator()(const ParticleArrays& arrays, int n) const {
      const RealVect x = arrays.position(n);
      Values values;
      ASHLAR_DETAIL_UNROLL
      for (int c = 0; c < NComp; ++c) values[c] = field(x, first_comp + c, Shape);
      return values;
    }
  };

  struct Batch {
    double values[NComp * particle_batch];
    int first;

    Batch(const FieldAtParticles& source, const ParticleArrays& arrays, int home, int start, int end)
        : first(start) {
      interpolate_batch<Shape>(source.views[home], arrays.homes[home].measure,
                               Components::range(source.first_comp, NComp), arrays, first, end - first,
                               values);
    }

    Values operator()(const ParticleArrays& /*arrays*/, int n) const {
      Values own;
      ASHLAR_DETAIL_UNROLL
      for (int c = 0; c < NComp; ++c) own[c] = values[c * particle_batch + n - first];
      return own;
    }
  };
};

/// A source, and the memory of its views.
template <class Source>
struct HeldSource {
  Buffer<Array4<const double>> views;
  Source source;
};

template <OnLevels Field>
HeldSource<WholeField> source_for(const ParticleStore& store, const Field& field) {
  auto views = views_by_home(store, list_levels(field));
  const WholeField source{views.data()};
  return {std::move(views), source};
}

/// An Error unless the field has the components, and the ghosts that `shape` reaches.
void require_interpolable(const ParticleStore& store, const LevelList& levels, Components comps,
                          ParticleShape shape);

template <int NComp, ParticleShape Shape>
HeldSource<FieldAtParticles<NComp, Shape>> source_for(const ParticleStore& store,
                                                      const Interpolated<NComp, Shape>& field) {
  require_interpolable(store, field.levels, Components::range(field.first_comp, NComp), Shape);
  auto views = views_by_home(store, field.levels);
  const FieldAtParticles<NComp, Shape> source{views.data(), field.first_comp};
  return {std::move(views), source};
}

template <class Field>
concept KernelField = requires(const ParticleStore& store, const Field& field) { source_for(store, field); };

}  // namespace detail
}  // namespace ashlar
