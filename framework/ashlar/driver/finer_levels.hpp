// The part of a run's state that lies above level 0.
#pragma once

#include "ashlar/amr/level_stepper.hpp"
#include "ashlar/inputs/inputs.hpp"
#include "ashlar/io/checkpoint_file.hpp"

namespace ashlar::detail {

class FinerLevels {
 public:
  /// `names` are those of the stepper's state. `inputs` must outlive this.
  FinerLevels(std::unique_ptr<LevelStepper> stepper, std::vector<std::string> names, const Inputs& inputs)
      : stepper_(std::move(stepper)), names_(std::move(names)), inputs_(inputs) {}

  LevelStepper& stepper() const { return *stepper_; }

  /// Appends them to a list that has level 0.
  void add_to(std::vector<LevelFields>& levels) const;

  /// Makes those of a checkpoint's levels that these inputs allow. Level 0 holds the means of the rest.
  void take_boxes(const std::vector<SavedLevel>& saved);

  /// `resume` chooses the mesh anew if the checkpoint's `amr` section is not this run's, or a definition that
  /// bears on the answer.
  void compare_with(const CheckpointHeader& header);
  void resume(double time) const { stepper_->resume(time, has_other_inputs_); }

  /// `cells=4096+1024`, from level 0 up.
  std::string cells() const;

 private:
  std::unique_ptr<LevelStepper> stepper_;
  std::vector<std::string> names_;
  const Inputs& inputs_;
  bool has_other_inputs_ = false;
};

}  // namespace ashlar::detail
