#include "ashlar/multigrid/staggered_multigrid.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/multigrid/staggered_system.hpp"

namespace ashlar {
namespace detail::staggered {
namespace {

struct SourceInVolume {
  ControlVolumes volumes;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& rhs,
                                  const Array4<const double>& f) const {
    rhs(i, j, k) = volumes.volume({i, j, k}) * f(i, j, k);
  }
};

struct NetLossPerVolume {
  ControlVolumes volumes;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& loss,
                                  const Array4<const double>& supply) const {
    loss(i, j, k) = (loss(i, j, k) - supply(i, j, k)) / volumes.volume({i, j, k});
  }
};

// It leaves 0 on the links across walls.
struct FluxOnLink {
  PointGrid::WallLinks walls;
  ControlVolumes volumes;
  double factor;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& flux,
                                  const Array4<const double>& phi) const {
    const IntVect link(i, j, k);
    flux(link) = walls.contain(link) ? 0 : factor * (phi(link - IntVect::unit(walls.axis)) - phi(link));
  }
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& flux,
                                  const Array4<const double>& phi, const Array4<const double>& links) const {
    (*this)(i, j, k, flux, phi);
    flux(i, j, k) *= links(i, j, k) / volumes.area(walls.axis, {i, j, k});
  }
};

}  // namespace
}  // namespace detail::staggered

namespace staggered = detail::staggered;

class StaggeredMultigrid::Solver {
 public:
  Solver(const Layout& layout, IndexType type, const Walls& walls)
      : grid_(layout, type, walls.geometry()),
        walls_(grid_, walls),
        system_(grid_, walls_),
        x_(grid_.layout(), 1, max(walls.geometry().reach(1), type.nodal())),
        rhs_(grid_.layout(), 1, 0) {}

  void update_coefficients(const EllipticOperator& op) {
    coefficients_.reset();
    matrix_time_.reset();
    staggered::Coefficients next =
        staggered::coefficients_on(grid_, op, walls_.any_folded() || walls_.any_half_volumes());
    if (!walls_.vary_in_time()) system_.set_matrix(next);
    coefficients_ = std::move(next);
  }

  SolveResult solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
    require_ready(phi);
    require_on(f, "f", grid_.type());
    set_time(options.time);
    ParallelFor(std::tie(rhs_, f), staggered::SourceInVolume{grid_.volumes()}, "ashlar::staggered_source");
    add_wall_values_to_rhs();
    load(phi);
    const SolveResult result = system_.solve(x_, rhs_, options);
    walls_.set_fixed_values(x_);
    grid_.store(phi, x_);
    return result;
  }

  void apply(MultiFab& result, const MultiFab& phi, double time) {
    require_ready(phi);
    require_on(result, "the result", grid_.type());
    set_time(time);
    rhs_.set(0);
    add_wall_values_to_rhs();
    load(phi);
    system_.apply(x_);
    ParallelFor(std::tie(x_, std::as_const(rhs_)), staggered::NetLossPerVolume{grid_.volumes()},
                "ashlar::staggered_apply");
    walls_.set_fixed_points(x_, 0);
    grid_.store(result, x_);
  }

  std::array<MultiFab, 3> fluxes(const MultiFab& phi, double time) {
    require_ready(phi);
    walls_.update(time);
    load(phi);
    const Geometry& geom = grid_.user_geometry();
    x_.fill_boundary(grid_.geometry(), {.faces_only = true, .width = geom.reach(1)});
    const auto along = [&](int axis) {
      MultiFab flux(phi.layout(), 1, 0, midpoints(grid_.type(), axis));
      if (!geom.is_flat(axis)) set_flux(flux, axis);
      return flux;
    };
    return {along(0), along(1), along(2)};
  }

 private:
  void require_on(const MultiFab& field, const std::string& name, IndexType type) const {
    detail::require(field.type() == type, "StaggeredMultigrid: ", name, " is on ", field.type(),
                    "; it must be on ", type);
    grid_.require_layout(field, name);
  }

  void require_ready(const MultiFab& phi) const {
    detail::require(coefficients_.has_value(),
                    "StaggeredMultigrid: the last update_coefficients failed; call it again first");
    require_on(phi, "phi", grid_.type());
  }

  void set_time(double time) {
    walls_.update(time);
    if (!walls_.vary_in_time() || matrix_time_ == time) return;
    matrix_time_.reset();
    system_.set_matrix(*coefficients_);
    matrix_time_ = time;
  }

  // It overwrites x.
  void add_wall_values_to_rhs() {
    walls_.add_supplies(rhs_, *coefficients_);
    if (!walls_.may_fix_points()) return;
    x_.set(0);
    walls_.set_fixed_values(x_);
    staggered::add_from_neighbours(grid_, *coefficients_, rhs_, x_);
    walls_.set_fixed_points(rhs_, 0);
  }

  void load(const MultiFab& phi) {
    staggered::PointGrid::load(x_, phi);
    walls_.set_fixed_values(x_);
  }

  void set_flux(MultiFab& out, int axis) const {
    constexpr const char* name = "ashlar::staggered_fluxes";
    const IntVect nodal = grid_.type().nodal();
    MultiFab flux = MultiFab::scratch(grid_.layout(), 1, nodal.with(axis, 0), IndexType::face(axis));
    const staggered::FluxOnLink kernel{staggered::PointGrid::wall_links(grid_.geometry(), axis),
                                       grid_.volumes(),
                                       coefficients_->b / grid_.user_geometry().cell_size()[axis]};
    const auto& links = coefficients_->links[axis];
    links ? ParallelFor(std::tie(flux, x_, *links), kernel, name)
          : ParallelFor(std::tie(flux, x_), kernel, name);
    if (nodal[axis] == 0) walls_.set_fluxes(flux, axis, x_, *coefficients_);
    grid_.store(out, flux, nodal * IntVect::unit(axis));  // Cell i lies on the link below node i + 1.
  }

  staggered::PointGrid grid_;
  staggered::PointWalls walls_;
  staggered::System system_;
  MultiFab x_;
  MultiFab rhs_;
  std::optional<staggered::Coefficients> coefficients_;
  std::optional<double> matrix_time_;  // if the walls change the matrix
};

StaggeredMultigrid::StaggeredMultigrid(const Layout& layout, IndexType type, const Walls& walls,
                                       const EllipticOperator& op) {
  const BoxArray& boxes = layout.boxes();
  const Box domain = walls.geometry().domain();
  detail::require(boxes.bounds() == domain && boxes.num_cells() == domain.num_points(),
                  "StaggeredMultigrid: the layout has ", boxes.num_cells(), " cells within ", boxes.bounds(),
                  "; it must cover the domain, ", domain);
  solver_ = std::make_unique<Solver>(layout, type, walls);
  update_coefficients(op);
}

StaggeredMultigrid::StaggeredMultigrid(StaggeredMultigrid&&) noexcept = default;
StaggeredMultigrid& StaggeredMultigrid::operator=(StaggeredMultigrid&&) noexcept = default;
StaggeredMultigrid::~StaggeredMultigrid() = default;

IndexType StaggeredMultigrid::midpoints(IndexType type, int axis) {
  detail::require(axis >= 0 && axis < 3, "StaggeredMultigrid::midpoints: the axis must be 0, 1 or 2, and is ",
                  axis);
  const IntVect nodal = type.nodal().with(axis, 1 - type.nodal()[axis]);
  for (int other = 0; other < 3; ++other) {
    if (nodal == IndexType::face(other).nodal()) return IndexType::face(other);
    if (nodal == IndexType::edge(other).nodal()) return IndexType::edge(other);
  }
  return nodal == 0 ? IndexType::cell() : IndexType::node();
}

StaggeredMultigrid::Solver& StaggeredMultigrid::solver() const {
  detail::require(solver_ != nullptr, "a StaggeredMultigrid was used after it was moved from");
  return *solver_;
}

void StaggeredMultigrid::update_coefficients(const EllipticOperator& op) { solver().update_coefficients(op); }

SolveResult StaggeredMultigrid::solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
  return solver().solve(phi, f, options);
}

void StaggeredMultigrid::apply(MultiFab& result, const MultiFab& phi, double time) {
  solver().apply(result, phi, time);
}

std::array<MultiFab, 3> StaggeredMultigrid::fluxes(const MultiFab& phi, double time) {
  return solver().fluxes(phi, time);
}

}  // namespace ashlar
