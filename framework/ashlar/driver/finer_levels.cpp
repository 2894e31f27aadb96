#include "ashlar/driver/finer_levels.hpp"

#include "ashlar/driver/input_changes.hpp"

namespace ashlar::detail {

void FinerLevels::add_to(std::vector<LevelFields>& levels) const {
  const AmrMesh& mesh = stepper_->mesh();
  for (int level = 1; level < mesh.num_levels(); ++level)
    levels.push_back({mesh.geometry(level), {{stepper_->state(level), names_}}});
}

void FinerLevels::take_boxes(const std::vector<SavedLevel>& saved) {
  const AmrMesh& mesh = stepper_->mesh();
  std::vector<BoxArray> boxes;
  for (int level = 1; level < std::ssize(saved) && level <= mesh.options().max_level; ++level) {
    const auto found = saved[level].boxes.find(names_[0]);
    if (saved[level].geom.domain() != mesh.geometry(level).domain() || found == saved[level].boxes.end())
      break;
    boxes.push_back(found->second);
  }
  stepper_->take_boxes(boxes);
}

void FinerLevels::compare_with(const CheckpointHeader& header) {
  const std::string keys = compare_inputs(header.inputs, inputs_, {}).keys_of_the_answer + ' ';
  has_other_inputs_ = keys.find(" amr ") != std::string::npos || keys.find(" define.") != std::string::npos;
}

std::string FinerLevels::cells() const {
  std::string text;
  for (const FieldLevel& level : stepper_->levels())
    text += cat(text.empty() ? "cells=" : "+", level.field.layout().boxes().num_cells());
  return text;
}

}  // namespace ashlar::detail
