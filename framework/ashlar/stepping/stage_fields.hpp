// The working fields that take one field through Runge-Kutta stages. Ghosts are the caller's to fill.
#pragma once

#include <optional>

#include "ashlar/field/fab_array.hpp"
#include "ashlar/stepping/stages.hpp"

namespace ashlar::detail {

/// For each stage in turn, fill the ghosts of `input`, set `slope`, and call `combine`. The field's valid
/// points hold the step's start until the last stage.
class StageFields {
 public:
  /// `field` must outlive it. rk4 `sums_slopes`, in one more field.
  StageFields(MultiFab& field, bool sums_slopes);

  MultiFab& field() const { return field_; }

  /// The input of every stage but the first.
  MultiFab& between() { return between_; }

  MultiFab& input(const RungeKuttaStage& stage) { return is_first(stage) ? field_ : between_; }
  MultiFab& slope(const RungeKuttaStage& stage) { return is_first(stage) && sum_ ? *sum_ : slope_; }
  void combine(const RungeKuttaStage& stage);

 private:
  static bool is_first(const RungeKuttaStage& stage) { return stage.form == RungeKuttaStage::Form::first; }

  MultiFab& field_;
  MultiFab between_;
  MultiFab slope_;
  std::optional<MultiFab> sum_;
};

}  // namespace ashlar::detail
