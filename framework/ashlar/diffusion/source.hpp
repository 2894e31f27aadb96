// The source in each cell: a formula's values, or a shape that is scaled to a total.
#pragma once

#include "ashlar/amr/composite.hpp"
#include "ashlar/diffusion/cell_values.hpp"
#include "ashlar/diffusion/problem.hpp"

namespace ashlar::detail::diffusion {

/// `geom`, moved by `cells` along each axis that is not flat.
Geometry shifted(const Geometry& geom, const RealVect& cells);

/// How far from a centre, in cells, a sample can be and still be sure to lie in the cell.
inline constexpr double near_the_face = 0.499;

/// All is collective.
class Source {
 public:
  /// On one level of several a shape's scale depends on the others, so its caller sets that.
  Source(const DiffusionProblem& problem, const Layout& layout, bool is_scaled_by_caller = false);

  bool varies_in_time() const {
    return values_.formula().varies_in_time() || (total_ && total_->formula().varies_in_time());
  }

  /// An InputError for a value that is not finite, or a shape that has no integral.
  void update(const MultiFab& phi, double time);

  /// The source is `scale()` times `values()`.
  const CellValues& values() const { return values_; }
  double scale() const { return scale_; }

  /// For one that has a total.
  double total(double time) const { return total_.value().uniform_value(time); }
  void set_scale(double scale) { scale_ = scale; }

  /// Samples a shape at the centres or between them, and returns its integral. If that is 0 the values may be
  /// either's.
  double sample_shape(const MultiFab& phi, double time, bool between_centres, const Cover& cover);
  [[noreturn]] void refuse_empty_shape(double time) const;

  /// Of the values, over the cells that `cover` leaves. That must be the same until `forget_integral`.
  double integral(const Cover& cover = {});
  void forget_integral() {
    integral_.reset();
    misses_centres_ = false;
  }

  double power(const Cover& cover = {}) { return scale_ == 0 ? 0 : scale_ * integral(cover); }

  /// The power at another time. It may update the values.
  double power_at(const MultiFab& phi, double time, const Cover& cover);

 private:
  void sample_between_centres(MultiFab& values, double time);

  Geometry geom_;
  std::int64_t cells_;
  CellValues values_;
  std::optional<Coefficient> total_;
  bool is_scaled_by_caller_;
  bool is_between_centres_ = false;
  bool misses_centres_ = false;  // known, so that a steady shape need not be sampled at them again
  double scale_ = 1;
  std::optional<double> integral_;  // of the values
};

}  // namespace ashlar::detail::diffusion
