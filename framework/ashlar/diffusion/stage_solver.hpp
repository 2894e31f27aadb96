// Solves one implicit stage, or a steady state, by Newton's and Picard's corrections from multigrid.
#pragma once

#include "ashlar/diffusion/composite_conduction.hpp"

namespace ashlar::detail::diffusion {

/// The equation (heat stored from `old` to phi) / dt = rate(phi, time) + weight known. A steady one has an
/// infinite dt.
struct Stage {
  const CompositeField& old;
  double dt;
  double time;
  const CompositeField& known;
  double weight = 0;
};

/// A phi that has decayed to less counts as this large, so that no goal underflows.
inline constexpr double least_size = 1e-140;

struct Goal {
  double tolerance;  ///< for phi's error, relative to its greatest magnitude
  double error = 0;  ///< in phi's units; the greater of the two serves
  int max_iterations = 500;
};

/// What a solve can take over: nothing, the materials that were last sampled, or those and the last solve's
/// matrix.
enum class Reuse : std::uint8_t { nothing, materials, matrix };

/// All is collective.
class StageSolver {
 public:
  /// For fields of the shape of `like`.
  StageSolver(CompositeConduction& conduction, const CompositeField& like);

  /// Improves the guess in `phi`, which has ghosts, and leaves the Conduction updated for it. It throws a
  /// ConvergenceError, or the InputError of a value that stands in its way. It remembers nothing that changes
  /// a result.
  SolveResult solve(CompositeField& phi, const Stage& stage, const Goal& goal, Reuse reuse = Reuse::nothing);

  /// The rate of the last answer.
  CompositeField& rate() { return rate_; }

  /// Applies the inverse of the last stage's matrix, roughly.
  void apply_inverse(CompositeField& values);

 private:
  struct Residual {
    double norm;
    double error_bound;  // of a transient stage
  };
  struct Move {
    Residual residual;
    double length;                          // 0 if none was allowed
    std::optional<std::string> obstacle{};  // the value that was not allowed, if a longer move met one
  };

  int find_correction(const CompositeField& phi, double reduction);
  Residual evaluate(CompositeField& phi, const Stage& stage, Reuse reuse = Reuse::nothing);
  void store_residual(int level, const MultiFab& phi, const Stage& stage);
  double fastest_warming() const;
  void update_matrix(const CompositeField& phi, const Stage& stage);
  void find_a_level(CompositeField& phi, const Stage& stage);
  void require_no_net_heat();
  Move move(CompositeField& phi, const Stage& stage, double length, bool may_shorten);
  double relaxation(std::optional<CompositeField>& previous, double last_length) const;

  CompositeConduction& conduction_;
  CompositeField trial_;
  CompositeField rate_;
  CompositeField residual_;
  CompositeField correction_;
  multigrid::Solver multigrid_;
  std::optional<double> matrix_dt_;
};

}  // namespace ashlar::detail::diffusion
