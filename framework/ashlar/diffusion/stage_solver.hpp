// Solves one implicit stage, or a steady state, by Newton's and Picard's corrections from multigrid.
#pragma once

#include "ashlar/diffusion/conduction.hpp"

namespace ashlar::detail::diffusion {

/// The equation (heat stored from `old` to phi) / dt = rate(phi, time) + weight known. A steady one has an
/// infinite dt.
struct Stage {
  const MultiFab& old;
  double dt;
  double time;
  const MultiFab& known;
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
  StageSolver(Conduction& conduction, const MultiFab& like);

  /// Improves the guess in `phi`, which has ghosts, and leaves the Conduction updated for it. It throws a
  /// ConvergenceError, or the InputError of a value that stands in its way. It remembers nothing that changes
  /// a result.
  SolveResult solve(MultiFab& phi, const Stage& stage, const Goal& goal, Reuse reuse = Reuse::nothing);

  /// The rate of the last answer.
  MultiFab& rate() { return rate_; }

  /// Applies the inverse of the last stage's matrix, roughly.
  void apply_inverse(MultiFab& values);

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

  Residual evaluate(MultiFab& phi, const Stage& stage, Reuse reuse = Reuse::nothing);
  void update_matrix(const MultiFab& phi, const Stage& stage);
  void find_a_level(MultiFab& phi, const Stage& stage);
  void require_no_net_heat();
  Move move(MultiFab& phi, const Stage& stage, double length, bool may_shorten);
  double relaxation(std::optional<MultiFab>& previous, double last_length) const;

  Conduction& conduction_;
  MultiFab trial_;
  MultiFab rate_;
  MultiFab residual_;
  MultiFab correction_;
  Multigrid multigrid_;
  std::optional<double> matrix_dt_;
};

}  // namespace ashlar::detail::diffusion
