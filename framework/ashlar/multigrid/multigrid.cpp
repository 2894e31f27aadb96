#include "ashlar/multigrid/multigrid.hpp"

#include "ashlar/multigrid/solver.hpp"

namespace ashlar {

namespace mg = detail::multigrid;

Multigrid::Multigrid(const Layout& layout, const Walls& walls, const EllipticOperator& op) {
  const BoxArray& boxes = layout.boxes();
  const Box domain = walls.geometry().domain();
  detail::require(boxes.bounds() == domain && boxes.num_cells() == domain.num_points(),
                  "Multigrid: the layout has ", boxes.num_cells(), " cells within ", boxes.bounds(),
                  "; it must cover the domain, ", domain);
  solver_ = std::make_unique<mg::Solver>(std::vector<mg::MeshLevel>{{layout, walls}});
  update_coefficients(op);
}

Multigrid::Multigrid(const AmrMesh& mesh, int level, const Walls& walls, const EllipticOperator& op) {
  detail::require(level >= 0 && level < mesh.num_levels(), "Multigrid: there is no level ", level,
                  "; the finest is ", mesh.num_levels() - 1);
  solver_ = std::make_unique<mg::Solver>(mg::mesh_levels(mesh, walls, level + 1), level);
  update_coefficients(op);
}

Multigrid::Multigrid(Multigrid&&) noexcept = default;
Multigrid& Multigrid::operator=(Multigrid&&) noexcept = default;
Multigrid::~Multigrid() = default;

mg::Solver& Multigrid::solver() const {
  detail::require(solver_ != nullptr, "a Multigrid was used after it was moved from");
  return *solver_;
}

void Multigrid::update_coefficients(const EllipticOperator& op) { solver().update_coefficients({&op, 1}); }

void Multigrid::set_coarse_values(const MultiFab& coarse) { solver().set_coarse_values(coarse); }

SolveResult Multigrid::solve(MultiFab& phi, const MultiFab& f, const SolveOptions& options) {
  return solver().solve(std::array{&phi}, std::array{&f}, options);
}

void Multigrid::apply(MultiFab& result, const MultiFab& phi, double time) {
  solver().apply(std::array{&result}, std::array{&phi}, time);
}

std::array<MultiFab, 3> Multigrid::fluxes(const MultiFab& phi, double time) {
  auto [x, y, z] = solver().fluxes(std::array{&phi}, time);
  return {std::move(x[0]), std::move(y[0]), std::move(z[0])};
}

}  // namespace ashlar
