#include "ashlar/multigrid/composite_multigrid.hpp"

#include "ashlar/multigrid/intake.hpp"
#include "ashlar/multigrid/solver.hpp"

namespace ashlar {

namespace mg = detail::multigrid;

CompositeMultigrid::CompositeMultigrid(const AmrMesh& mesh, const Walls& walls, const CompositeOperator& op)
    : num_levels_(mesh.num_levels()),
      solver_(std::make_unique<mg::Solver>(mg::mesh_levels(mesh, walls, num_levels_))) {
  update_coefficients(op);
}

CompositeMultigrid::CompositeMultigrid(CompositeMultigrid&&) noexcept = default;
CompositeMultigrid& CompositeMultigrid::operator=(CompositeMultigrid&&) noexcept = default;
CompositeMultigrid::~CompositeMultigrid() = default;

mg::Solver& CompositeMultigrid::solver() const {
  detail::require(solver_ != nullptr, "a CompositeMultigrid was used after it was moved from");
  return *solver_;
}

void CompositeMultigrid::update_coefficients(const CompositeOperator& op) {
  solver().forget_coefficients();
  std::vector<EllipticOperator> ops(num_levels_, {op.a, op.b});
  for (int level = 0; level < num_levels_; ++level) {
    const auto own = [&](const std::vector<MultiFab>* fields, const std::string& name) -> const MultiFab* {
      if (fields == nullptr) return nullptr;
      mg::require_one_a_level(std::ssize(*fields), name, num_levels_);
      return &(*fields)[level];
    };
    ops[level].a_cells = own(op.a_cells, "a_cells");
    for (int axis = 0; axis < 3; ++axis)
      ops[level].b_faces[axis] = own(op.b_faces[axis], detail::cat("b_faces[", axis, "]"));
  }
  solver().update_coefficients(ops);
}

SolveResult CompositeMultigrid::solve(std::vector<MultiFab>& phi, const std::vector<MultiFab>& f,
                                      const SolveOptions& options) {
  return solver().solve(mg::addresses(phi), mg::addresses(f), options);
}

void CompositeMultigrid::apply(std::vector<MultiFab>& result, const std::vector<MultiFab>& phi, double time) {
  solver().apply(mg::addresses(result), mg::addresses(phi), time);
}

std::array<std::vector<MultiFab>, 3> CompositeMultigrid::fluxes(const std::vector<MultiFab>& phi,
                                                                double time) {
  return solver().fluxes(mg::addresses(phi), time);
}

}  // namespace ashlar
