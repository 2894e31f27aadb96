#include "ashlar/multigrid/staggered_system.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/field/reductions.hpp"

namespace ashlar::detail::staggered {
namespace {

constexpr const char* system_label = "ashlar::staggered_system";

struct AddNeighbours {
  IntVect step;
  double factor;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& out,
                                  const Array4<const double>& values) const {
    const IntVect p(i, j, k);
    out(p) += factor * (values(p - step) + values(p + step));
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& out,
                                  const Array4<const double>& values,
                                  const Array4<const double>& links) const {
    const IntVect p(i, j, k);
    out(p) += factor * (links(p) * values(p - step) + links(p + step) * values(p + step));
  }
};

struct ShutLinkToFixedPoint {
  IntVect step;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& links,
                                  const Array4<const double>& is_fixed) const {
    const IntVect link(i, j, k);
    if (is_fixed(link - step) != 0 || is_fixed(link) != 0) links(link) = 0;
  }
};

struct MarkIfLinked {
  PointGrid::WallLinks walls;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& marks,
                                  const Array4<const double>& links) const {
    const IntVect p(i, j, k);
    const auto is_open = [&](const IntVect& link) { return !walls.contain(link) && links(link) > 0; };
    if (is_open(p) || is_open(p + IntVect::unit(walls.axis))) marks(p) = 1;
  }
};

struct MarkToVolume {
  ControlVolumes volumes;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& marks) const {
    marks(i, j, k) *= volumes.volume({i, j, k});
  }
};

struct AddWhereLinked {
  double per_point;
  double per_volume;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& field,
                                  const Array4<const double>& volumes) const {
    if (volumes(i, j, k) > 0) field(i, j, k) += per_point + per_volume * volumes(i, j, k);
  }
};

Layout cropped(const Layout& layout, const Box& domain) {
  if (layout.boxes().bounds() == domain) return layout;
  std::vector<Box> boxes;
  std::vector<int> owners;
  for (int b = 0; b < layout.boxes().size(); ++b) {
    const Box kept = intersect(layout.boxes()[b], domain);
    if (kept.empty()) continue;
    boxes.push_back(kept);
    owners.push_back(layout.owners()[b]);
  }
  return {BoxArray(std::move(boxes)), DistributionMapping(std::move(owners)), layout.comm()};
}

MultiFab copy_on(const Layout& layout, const MultiFab& field) {
  MultiFab copy = MultiFab::scratch(layout, 1, 0, field.type());
  copy.copy_from(field);
  return copy;
}

}  // namespace

void add_from_neighbours(const PointGrid& grid, const Coefficients& coefficients, MultiFab& out,
                         MultiFab& values) {
  const Geometry& geom = grid.user_geometry();
  values.fill_boundary(grid.geometry(), {.faces_only = true, .width = geom.reach(1)});
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_flat(axis)) continue;
    const double dx = geom.cell_size()[axis];
    const AddNeighbours kernel{IntVect::unit(axis), coefficients.b / dx / dx};
    if (const auto& links = coefficients.links[axis]) {
      ParallelFor(std::tie(out, std::as_const(values), *links), kernel, system_label);
    } else {
      ParallelFor(std::tie(out, std::as_const(values)), kernel, system_label);
    }
  }
}

System::System(const PointGrid& grid, const PointWalls& walls)
    : grid_(grid), walls_(walls), unknowns_(cropped(grid.layout(), walls.homogeneous().geometry().domain())) {
  if (unknowns_ == grid.layout()) return;
  x_.emplace(unknowns_, 1, 0);
  rhs_.emplace(unknowns_, 1, 0);
}

void System::set_matrix(const Coefficients& coefficients) {
  volumes_.reset();
  if (!coefficients.sinks) return set_operator({coefficients.a, coefficients.b});

  MultiFab sinks = copy_on(grid_.layout(), *coefficients.sinks);
  Links links;
  for (int axis = 0; axis < 3; ++axis) {
    if (coefficients.links[axis]) links[axis] = copy_on(grid_.layout(), *coefficients.links[axis]);
  }
  if (walls_.any_folded()) fold_walls(coefficients, sinks, links);

  EllipticOperator op{1, coefficients.b, &sinks};
  if (x_) sinks = copy_on(unknowns_, sinks);
  for (int axis = 0; axis < 3; ++axis) {
    if (!links[axis]) continue;
    if (x_) links[axis] = copy_on(unknowns_, *links[axis]);
    op.b_faces[axis] = &*links[axis];
  }
  set_operator(op);
  if (walls_.any_half_volumes() && coefficients.b > 0 && is_singular()) measure_volumes(links);
}

// A link to a fixed point becomes a sink at its other end. One to an eliminated point stays, as a wall's.
void System::fold_walls(const Coefficients& coefficients, MultiFab& sinks, Links& links) const {
  MultiFab is_fixed = MultiFab::scratch(grid_.layout(), 1, grid_.geometry().reach(1));
  is_fixed.set(0);
  walls_.set_fixed_points(is_fixed, 1);
  walls_.clear_eliminated_points(is_fixed);
  add_from_neighbours(grid_, coefficients, sinks, is_fixed);
  walls_.add_folded_conductances(sinks, coefficients);
  walls_.set_fixed_points(sinks, 0);
  for (int axis = 0; axis < 3; ++axis) {
    if (!links[axis]) continue;
    ParallelFor(std::tie(*links[axis], std::as_const(is_fixed)), ShutLinkToFixedPoint{IntVect::unit(axis)},
                system_label);
  }
}

void System::set_operator(const EllipticOperator& op) {
  if (multigrid_) return multigrid_->update_coefficients(op);
  multigrid_.emplace(unknowns_, walls_.homogeneous(), op);
}

bool System::is_singular() {
  MultiFab constant = MultiFab::scratch(unknowns_, 1, 0);
  constant.set(1);
  multigrid_->apply(constant, constant);
  return norm_inf(constant) == 0;
}

void System::measure_volumes(const Links& links) {
  MultiFab each(unknowns_, 1, 0);
  for (int axis = 0; axis < 3; ++axis) {
    if (!links[axis]) continue;
    const MarkIfLinked kernel{PointGrid::wall_links(walls_.homogeneous().geometry(), axis)};
    ParallelFor(std::tie(each, *links[axis]), kernel, system_label);
  }
  const double count = each.sum();
  if (count == 0) return;
  ParallelFor(each, MarkToVolume{grid_.volumes()}, system_label);
  const double total = each.sum();
  volumes_.emplace(Volumes{std::move(each), total, count});
}

SolveResult System::solve(MultiFab& x, MultiFab& rhs, const SolveOptions& options) {
  if (!x_) return solve_unknowns(x, rhs, options);
  x_->copy_from(x);
  rhs_->copy_from(rhs);
  const SolveResult result = solve_unknowns(*x_, *rhs_, options);
  x.copy_from(*x_);
  return result;
}

SolveResult System::solve_unknowns(MultiFab& x, MultiFab& rhs, const SolveOptions& options) {
  if (!volumes_) return multigrid_->solve(x, rhs, options);
  const MultiFab& volumes = volumes_->each;
  const double total = volumes_->total;
  const double count = volumes_->count;

  // Multigrid judges the imbalance, and takes the same share from each row. So it is first shared that way.
  const double imbalance = rhs.sum();
  ParallelFor(std::tie(rhs, volumes), AddWhereLinked{imbalance / count, -imbalance / total}, system_label);
  const double integral = dot(volumes, x);
  SolveResult result = multigrid_->solve(x, rhs, options);
  ParallelFor(std::tie(x, volumes), AddWhereLinked{(integral - dot(volumes, x)) / total, 0}, system_label);
  result.removed_mean *= count / total;
  return result;
}

void System::apply(MultiFab& x) {
  if (!x_) return multigrid_->apply(x, x);
  x_->copy_from(x);
  multigrid_->apply(*x_, *x_);
  x.copy_from(*x_);
}

}  // namespace ashlar::detail::staggered
