#include "ashlar/particles/kernel_fields.hpp"

namespace ashlar::detail {
namespace {

// A compiler would vectorise an Interpolant across particles, with a slow gather for each point. Here only
// the weights and the last blend go that way. Between them each particle loads its rows along x whole.
template <ParticleShape Shape, int NComp>
ASHLAR_DETAIL_FLATTEN void interpolate_by_rows(const Array4<const double> field, const CellMeasure measure,
                                               int first_comp, const ParticleArrays arrays, int first,
                                               int count, double* values) {
  using Along = AxisShape<Shape>;
  constexpr int width = Along::width;
  const IntVect nodal = field.box().type().nodal();
  prefetch_positions(arrays, first + 2 * particle_batch, count);
  std::int64_t places[particle_batch];
  double fractions[3][particle_batch];
  ASHLAR_DETAIL_INDEPENDENT
  for (int n = 0; n < count; ++n) {
    const RealVect position = arrays.position(first + n);
    places[n] = 0;
    ASHLAR_DETAIL_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Along along(measure, nodal, axis, position[axis]);
      places[n] += (along.first - field.box().lo()[axis]) * field.stride(axis);
      fractions[axis][n] = along.fraction;
    }
  }
  const std::int64_t row = field.stride(1) * measure.step[1];
  const std::int64_t plane = field.stride(2) * measure.step[2];
  const double* const start = field.data() + first_comp * field.stride(3);
  double lines[NComp][particle_batch][width];
  for (int n = 0; n < count; ++n) {
    asm("");  // It keeps the loop from being vectorised.
    // Sorted particles go along x, so later ones want the next cache lines of these rows.
    const std::int64_t ahead = (n & 1) * row + (n >> 1 & 1) * plane + 16;
    const double along_y = fractions[1][n];
    const double along_z = fractions[2][n];
    ASHLAR_DETAIL_UNROLL
    for (int c = 0; c < NComp; ++c) {
      const double* const corner = start + places[n] + c * field.stride(3);
      __builtin_prefetch(corner + ahead, 0, 2);
      double line[width];
      ASHLAR_DETAIL_UNROLL
      for (int a = 0; a < width; ++a)
        line[a] = Along::blend_plane(along_y, along_z,
                                     [&](int j, int k) { return corner[k * plane + j * row + a]; });
      ASHLAR_DETAIL_UNROLL
      for (int a = 0; a < width; ++a) lines[c][n][a] = line[a];
    }
  }
  for (int c = 0; c < NComp; ++c) {
    ASHLAR_DETAIL_INDEPENDENT
    for (int n = 0; n < count; ++n)
      values[c * particle_batch + n] = Along::blend(fractions[0][n], lines[c][n]);
  }
}

}  // namespace

template <ParticleShape Shape>
void interpolate_batch(const Array4<const double>& field, const CellMeasure& measure, Components comps,
                       const ParticleArrays& arrays, int first, int count, double* values) {
  const Interpolant at(field, measure);
  for (int c = 0; c < comps.count;) {
    double* const own = values + std::ptrdiff_t{c} * particle_batch;
    if (checked_build || measure.step[0] == 0) {
      for (int n = 0; n < count; ++n) own[n] = at(arrays.position(first + n), comps.first + c, Shape);
      ++c;
    } else if (comps.count - c >= 3) {
      interpolate_by_rows<Shape, 3>(field, measure, comps.first + c, arrays, first, count, own);
      c += 3;
    } else {
      interpolate_by_rows<Shape, 1>(field, measure, comps.first + c, arrays, first, count, own);
      ++c;
    }
  }
}

#define ASHLAR_INSTANTIATE(SHAPE)                                                                        \
  template void interpolate_batch<ParticleShape::SHAPE>(const Array4<const double>&, const CellMeasure&, \
                                                        Components, const ParticleArrays&, int, int,     \
                                                        double*);
ASHLAR_INSTANTIATE(nearest)
ASHLAR_INSTANTIATE(linear)
ASHLAR_INSTANTIATE(quadratic)
#undef ASHLAR_INSTANTIATE

void require_interpolable(const ParticleStore& store, const LevelList& levels, Components comps,
                          ParticleShape shape) {
  for (const Storage<double>* field : levels) {
    field->checked(comps, "interpolated");
    const IntVect beyond =
        shape == ParticleShape::linear ? 1 - field->type.nodal() : static_cast<int>(shape) / 2;
    const IntVect needed = beyond * store.mesh.geometry().reach(1);
    require(all_le(needed, field->nghost), "interpolated: this shape needs ", needed, " ghost layers on ",
            field->type, ", and the field has ", field->nghost);
  }
}

}  // namespace ashlar::detail
