// How large the error may be, given a residual or a cycle's correction, and how large it is allowed to be.
#pragma once

#include <cstdint>
#include <limits>

namespace ashlar::detail::multigrid {

class Equation;
template <class T>
class Hierarchy;

/// When the answer is held to about 32 digits.
enum class Extension : std::uint8_t { never, on_demand, always };

/// With constant coefficients, a cycle's correction is close to the error. But coarse cells can join what a
/// weak link keeps apart, and the correction then falls short by up to the ratio of the strong links to it.
class Conditioning {
 public:
  Conditioning() = default;
  explicit Conditioning(const Equation& equation);

  /// Call it when the cycle's matrices have been set, or have changed.
  template <class T>
  void take_links(const Equation& equation, const Hierarchy<T>& hierarchy);

  /// The most by which the error exceeds a correction.
  double shortfall() const { return shortfall_; }

  /// The error is at most the greatest residual over this, by the maximum principle. It may be 0. Edges of
  /// levels break that principle a little, so with several it is half the least sink.
  double least_sink() const { return least_sink_; }

  /// Whether there may be a sealed region that nothing ties down.
  bool may_float() const { return has_shut_faces_ && least_sink_ == 0; }

  /// The rounding of a double could otherwise hide an error, or pass for one.
  Extension extension() const { return extension_; }

  /// Whether a cycle in single precision would lose weak links in the rounding of strong ones.
  bool needs_double_cycle() const { return needs_double_cycle_; }

 private:
  double least_sink_ = 0;
  double contrast_ = 1;
  double greatest_over_sink_ = std::numeric_limits<double>::infinity();
  bool has_shut_faces_ = false;
  int longest_side_ = 1;
  double shortfall_ = 1;
  Extension extension_ = Extension::never;
  bool needs_double_cycle_ = false;
};

/// What the error is measured against.
struct ErrorScale {
  double range;      ///< of the answer
  double magnitude;  ///< of its greatest value, whose rounding is no failure however small the range

  /// What a solve works towards. It leaves a margin for the estimate.
  double aim(double tolerance) const;

  /// The same for a strict bound, or for the answer before the last step, which need less margin.
  double near_limit(double tolerance) const { return 5 * aim(tolerance); }

  /// What a solve must reach, when rounding keeps it from the aim.
  double limit(double tolerance) const;
};

}  // namespace ashlar::detail::multigrid
