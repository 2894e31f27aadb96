#include "ashlar/multigrid/intake.hpp"

#include <cmath>

#include "ashlar/field/reductions.hpp"

namespace ashlar::detail::multigrid {
namespace {

bool is_allowed(double coefficient) { return coefficient >= 0 && std::isfinite(coefficient); }

void require_allowed(const MultiFab& field, const char* name) {
  if (is_allowed(field.min()) && is_allowed(field.max())) return;
  const auto [value, index] = is_allowed(field.min()) ? max_location(field) : min_location(field);
  throw Error(cat("Multigrid: ", name, " is ", value, " at ", index, "; it must be finite and not negative"));
}

struct CopyPoint {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& to,
                                  const Array4<const double>& from) const {
    to(i, j, k) = from(i, j, k);
  }
};

// The two end faces of a periodic axis are one. It takes the low end's value, whichever box owns it.
void join_ends(MultiFab& faces, const Geometry& geom, MultiFab& cells) {
  copy_values(cells, faces);
  cells.fill_boundary(geom, star);
  copy_values(faces, cells);
}

// Sets `to` to `factor` times the coefficient `from`, or times 1 if there is none.
void store_scaled(MultiFab& to, double factor, const MultiFab* from, const char* name, const Layout& given) {
  if (from == nullptr) return to.set(factor);
  require_on(*from, name, given, to.type());
  require_allowed(*from, name);
  copy_values(to, *from);
  to.scale(factor);
}

}  // namespace

void require_on(const MultiFab& field, const char* name, const Layout& layout, IndexType type) {
  require(field.type() == type, "Multigrid: ", name, " is on ", field.type(), "; it must be on ", type);
  require(field.layout() == layout, "Multigrid: ", name,
          " is not on the solver's layout; use copy_from first");
}

void copy_values(MultiFab& to, const MultiFab& from) {
  if (to.layout() != from.layout()) return to.copy_from(from, 0, 0, 1);
  ParallelFor(std::tie(to, from), CopyPoint{}, "ashlar::multigrid_copy");
}

void set_exact_matrix(Matrix<double>& matrix, const EllipticOperator& op, const Geometry& geom,
                      const Layout& given, bool store, MultiFab& spare) {
  require(is_allowed(op.a) && is_allowed(op.b), "Multigrid: a is ", op.a, " and b is ", op.b,
          "; both must be finite and not negative. For div grad phi = g, solve with f = -g");
  for (int axis = 0; axis < 3; ++axis) store = store || (op.b_faces[axis] != nullptr && !geom.is_flat(axis));
  store = store || op.a_cells != nullptr;
  if (store != matrix.stored.has_value()) matrix = {spare.layout(), matrix.reach, store};
  matrix.uniform.sink = op.a;
  if (matrix.stored) store_scaled(matrix.stored->sink, op.a, op.a_cells, "a_cells", given);
  for (int axis = 0; axis < 3; ++axis) {
    const double dx = geom.cell_size()[axis];
    const double each = geom.is_flat(axis) ? 0 : op.b / dx / dx;
    matrix.uniform.faces[axis] = {
        geom.domain().lo()[axis], geom.domain().hi()[axis] + 1, each, each, each, each};
    if (!matrix.stored || geom.is_flat(axis)) continue;
    MultiFab& faces = matrix.stored->faces[axis];
    store_scaled(faces, each, op.b_faces[axis], cat("b_faces[", axis, "]").c_str(), given);
    if (geom.is_periodic(axis)) join_ends(faces, geom, spare);
  }
}

}  // namespace ashlar::detail::multigrid
