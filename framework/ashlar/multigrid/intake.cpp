#include "ashlar/multigrid/intake.hpp"

#include <cmath>

#include "ashlar/field/reductions.hpp"
#include "ashlar/multigrid/covered.hpp"

namespace ashlar::detail::multigrid {
namespace {

bool is_allowed(double coefficient) { return coefficient >= 0 && std::isfinite(coefficient); }

struct CopyPoint {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& to,
                                  const Array4<const double>& from) const {
    to(i, j, k) = from(i, j, k);
  }
};

struct CopyPointBack {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<const double>& from,
                                  const Array4<double>& to) const {
    to(i, j, k) = from(i, j, k);
  }
};

// The two end faces of a periodic axis are one. It takes the low end's value, whichever box owns it.
void join_ends(MultiFab& faces, const Geometry& geom, MultiFab& cells) {
  ParallelFor(std::tie(std::as_const(faces), cells), CopyPointBack{}, "ashlar::multigrid_copy");
  cells.fill_boundary(geom, star);
  copy_values(faces, cells);
}

// The sinks, or the faces across an axis.
constexpr int sinks = 3;

MultiFab& part_of(Matrix<double>& matrix, int part) {
  StoredRows<double>& rows = matrix.stored.value();
  return part == sinks ? rows.sink : rows.faces[part];
}

// Sets a part to `factor` times the coefficient `from`, or times 1 if there is none.
void store_part(Equation& equation, int level, int part, double factor, const MultiFab* from) {
  LevelEquation& own = equation.on(level);
  MultiFab& to = part_of(own.matrix(), part);
  const auto cover_with = [&](double scale) {
    if (!own.cover().finer) return;
    set_covered(to, part_of(equation.on(level + 1).matrix(), part), equation.pair_below(level + 1),
                everywhere(scale));
  };
  if (from == nullptr) {
    to.set(factor);
  } else {
    const std::string name = (part == sinks ? "a_cells" : cat("b_faces[", part, "]")) + of_level(level);
    require_on(*from, name, own.given_layout(), to.type());
    copy_values(to, *from);
    cover_with(0);
    require_allowed(to, "Multigrid: " + name);
    to.scale(factor);
  }
  cover_with(part == sinks ? 1 : 1 / std::pow(own.cover().ratio[part], 2));
  if (part != sinks && own.geometry().is_periodic(part)) join_ends(to, own.geometry(), own.x());
}

void set_exact_matrix(Equation& equation, int level, const EllipticOperator& op, bool store) {
  LevelEquation& own = equation.on(level);
  const Geometry& geom = own.geometry();
  Matrix<double>& matrix = own.matrix();
  if (store != matrix.stored.has_value()) matrix = {own.layout(), matrix.reach, store};
  matrix.uniform.sink = op.a;
  if (store) store_part(equation, level, sinks, op.a, op.a_cells);
  for (int axis = 0; axis < 3; ++axis) {
    const double dx = geom.cell_size()[axis];
    const double each = geom.is_flat(axis) ? 0 : op.b / dx / dx;
    matrix.uniform.faces[axis] = {
        geom.domain().lo()[axis], geom.domain().hi()[axis] + 1, each, each, each, each};
    if (store && !geom.is_flat(axis)) store_part(equation, level, axis, each, op.b_faces[axis]);
  }
}

}  // namespace

void require_allowed(const MultiFab& field, const std::string& name) {
  if (is_allowed(field.min()) && is_allowed(field.max())) return;
  const auto [value, index] = is_allowed(field.min()) ? max_location(field) : min_location(field);
  throw Error(cat(name, " is ", value, " at ", index, "; it must be finite and not negative"));
}

void require_allowed(const EllipticOperator& op, const char* solver) {
  require(is_allowed(op.a) && is_allowed(op.b), solver, ": a is ", op.a, " and b is ", op.b,
          "; both must be finite and not negative. For div grad phi = g, solve with f = -g");
}

void require_on(const MultiFab& field, const std::string& name, const Layout& layout, IndexType type) {
  require(field.type() == type, "Multigrid: ", name, " is on ", field.type(), "; it must be on ", type);
  require(field.layout() == layout, "Multigrid: ", name,
          " is not on the solver's layout; use copy_from first, or after a regrid make a new solver");
}

void require_one_a_level(std::ptrdiff_t fields, const std::string& name, int levels) {
  require(fields == levels, "Multigrid: ", name, " has ", fields, " field(s), and the solver has ", levels,
          " level(s); after a regrid make a new solver");
}

void copy_values(MultiFab& to, const MultiFab& from) {
  if (to.layout() != from.layout()) return to.copy_from(from, 0, 0, 1);
  ParallelFor(std::tie(to, from), CopyPoint{}, "ashlar::multigrid_copy");
}

void set_exact_matrices(Equation& equation, std::span<const EllipticOperator> ops) {
  const EllipticOperator& op = ops.front();
  require_allowed(op, "Multigrid");
  const int first = equation.first();
  bool store = op.a_cells != nullptr || first > 0 || equation.on(0).walls().vary_in_space();
  for (int axis = 0; axis < 3; ++axis)
    store = store || (op.b_faces[axis] != nullptr && !equation.on(0).geometry().is_flat(axis));
  for (int level = equation.num_levels() - 1; level >= first; --level)
    set_exact_matrix(equation, level, ops[level - first], store);
  if (first == 0) return;
  // Round a level that is solved alone, strong sinks hold the cycle's corrections at zero.
  const EllipticOperator held{.a = equation.on(first).greatest_diagonal(), .b = 0};
  for (int level = first - 1; level >= 0; --level) set_exact_matrix(equation, level, held, store);
}

}  // namespace ashlar::detail::multigrid
