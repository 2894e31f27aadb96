// The `amr` section.
#pragma once

#include "ashlar/amr/level_stepper.hpp"
#include "ashlar/inputs/inputs.hpp"

namespace ashlar::detail {

/// What a solver asks of its levels.
struct SolverNeeds {
  int nghost;
  bool has_waves;  ///< which cross up to a cell in a step
};

class AmrInputs {
 public:
  /// Checks all that does not depend on the solver or its state.
  AmrInputs(const Inputs& inputs, const Geometry& geom, std::vector<double> rank_weights);

  int max_level() const { return setting_.mesh.max_level; }
  bool asks_to_subcycle() const { return section_["subcycle"].present() && setting_.subcycles; }
  bool has_criteria() const { return section_["refine"].present(); }

  bool lacks_max_level() const { return has_criteria() && !section_["max_level"].present(); }

  /// For a state with these components. Its tagger adds the section's criteria to the app's.
  StepperSetting setting(const SolverNeeds& needs, const std::vector<std::string>& names,
                         const Refinement& refinement) const;

  /// Throws an InputError that names `max_level`.
  [[noreturn]] void refuse(const std::string& why) const { section_["max_level"].fail(why); }

 private:
  void require_nesting(const AmrOptions& options) const;

  InputValue section_;
  Geometry geom_;
  StepperSetting setting_;
};

}  // namespace ashlar::detail
