#include "ashlar/multigrid/accuracy.hpp"

#include <algorithm>

#include "ashlar/multigrid/hierarchy.hpp"

namespace ashlar::detail::multigrid {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr const char* conditioning_label = "ashlar::multigrid_conditioning";

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T infinite_if_zero(T value) {
  return pick<T>(value > 0, value, Min::identity<T>);
}

struct OpenFace {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k,
                                                const Array4<const double>& faces) const {
    return infinite_if_zero(faces(i, j, k));
  }
};

struct WeakestLink {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Row<T>& row, const Array4<const T>& /*unused*/) const {
    T weakest = infinite_if_zero(row.sink);
    for (int axis = 0; axis < 3; ++axis) {
      weakest = Kokkos::min(
          weakest, Kokkos::min(infinite_if_zero(row.lower[axis]), infinite_if_zero(row.upper[axis])));
    }
    return weakest;
  }
};

// Of a positive quantity.
struct Span {
  double least = infinity;
  double greatest = 0;

  void include(double low, double high) {
    least = std::min(least, low);
    greatest = std::max(greatest, high);
  }
  double ratio() const { return greatest > 0 ? greatest / least : 1; }
};

}  // namespace

// Conductances are compared as if all cells were of level 0, since the cycle's levels undo their sizes.
Conditioning::Conditioning(const Equation& equation) : least_sink_(infinity) {
  Span coefficients;
  Span conductances;
  double strongest = 0;
  for (int level = equation.first(); level < equation.num_levels(); ++level) {
    const Matrix<double>& matrix = equation.on(level).matrix();
    const Geometry& geom = equation.on(level).geometry();
    least_sink_ = std::min(least_sink_, matrix.stored ? matrix.stored->sink.min() : matrix.uniform.sink);
    for (int axis = 0; axis < 3; ++axis) {
      if (geom.is_flat(axis)) continue;
      const MultiFab* faces = matrix.stored ? &matrix.stored->faces[axis] : nullptr;
      const double greatest = faces != nullptr ? faces->max() : matrix.uniform.faces[axis].inner;
      double least = faces != nullptr ? faces->min() : greatest;
      if (least == 0) {
        has_shut_faces_ = true;
        least = faces != nullptr ? ParallelReduce(*faces, Min{}, OpenFace{}, conditioning_label) : infinity;
      }
      const double dx = geom.cell_size()[axis];
      const double shorter = dx / equation.on(0).geometry().cell_size()[axis];
      coefficients.include(least * dx * dx, greatest * dx * dx);
      conductances.include(least * shorter * shorter, greatest * shorter * shorter);
      strongest = std::max(strongest, greatest);
      longest_side_ = std::max(longest_side_, geom.domain().size()[axis]);
    }
  }
  contrast_ = coefficients.ratio();
  if (least_sink_ > 0) greatest_over_sink_ = 1 + 6 * (strongest / least_sink_);
  shortfall_ = std::min(contrast_, greatest_over_sink_);

  if (equation.num_levels() > 1) least_sink_ /= 2;

  if (!equation.on(0).matrix().stored) return;
  // Thin cells hide nothing from a cycle, but magnify its rounding.
  const double stiffness = has_shut_faces_ && least_sink_ > 0
                               ? greatest_over_sink_
                               : std::min(conductances.ratio(), greatest_over_sink_);
  needs_double_cycle_ = stiffness > 0x1p24;
  if (needs_double_cycle_ || shortfall_ > 0x1p16) {
    extension_ = Extension::always;
  } else if ((has_shut_faces_ || contrast_ > 64) && greatest_over_sink_ > 64) {
    extension_ = Extension::on_demand;
  }
}

// Shut faces make paths long, and can leave a region tied down by a sink or a wall alone.
template <class T>
void Conditioning::take_links(const Equation& equation, const Hierarchy<T>& hierarchy) {
  if (!has_shut_faces_ || !hierarchy.on(0).matrix.stored) return;
  Span links;
  for (int level = equation.first(); level < equation.num_levels(); ++level) {
    const Level<T>& own = hierarchy.on(level);
    const Cover& cover = equation.on(level).cover();
    links.include(own.matrix.template reduce_rows<Rows::stored>(conditioning_label, cover, Min{},
                                                                WeakestLink{}, own.rhs),
                  own.matrix.reduce_rows(conditioning_label, cover, Max{}, Diagonal{}, own.rhs));
  }
  shortfall_ = std::min(std::max(contrast_ * longest_side_, links.ratio()), greatest_over_sink_);
}

template void Conditioning::take_links(const Equation&, const Hierarchy<float>&);
template void Conditioning::take_links(const Equation&, const Hierarchy<double>&);

double ErrorScale::aim(double tolerance) const {
  return std::min(std::max(1e-7, 10 * tolerance), 1e3 * tolerance) * range + 4e-15 * magnitude;
}

double ErrorScale::limit(double tolerance) const {
  return std::max(1e-6, 100 * tolerance) * range + 1e-12 * magnitude;
}

}  // namespace ashlar::detail::multigrid
