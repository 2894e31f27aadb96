#include "ashlar/driver/amr_inputs.hpp"

#include "ashlar/amr/amr_limits.hpp"
#include "ashlar/driver/refine_criteria.hpp"

namespace ashlar::detail {
namespace {

int whole_or(const InputValue& value, int fallback, int most) {
  return value.present() ? static_cast<int>(value.integer(0, most)) : fallback;
}

// What people bring from AMReX, or guess.
void refuse_other_names(const InputValue& section) {
  for (const auto& [typed, meant] : {std::pair{"levels", "amr.max_level"},
                                     {"ref_ratio", "amr.ratio"},
                                     {"blocking_factor", "amr.block"},
                                     {"regrid_int", "amr.every"},
                                     {"n_error_buf", "amr.buffer"},
                                     {"max_grid_size", "grid.max_grid_size"},
                                     {"n_cell", "grid.n_cell"}}) {
    if (section[typed].present()) section[typed].fail(cat("unknown key (did you mean ", meant, "?)"));
  }
}

// As far as a wave can go before the next regrid. Without subcycling a level's steps are a finer one's.
int buffer_for(const StepperSetting& setting, bool has_waves) {
  constexpr int most_for_waves = 16;
  if (!has_waves) return std::min(setting.every, 2);
  return std::min(ceil_div(setting.every, setting.subcycles ? 1 : setting.mesh.ratio), most_for_waves);
}

}  // namespace

AmrInputs::AmrInputs(const Inputs& inputs, const Geometry& geom, std::vector<double> rank_weights)
    : section_(unless_taken(inputs, "amr")), geom_(geom) {
  if (!section_.present()) return;
  if (section_.is_map()) refuse_other_names(section_);
  section_.allow_only({"max_level", "ratio", "block", "every", "subcycle", "buffer", "refine"});
  constexpr int large = 1 << 20;
  AmrOptions& mesh = setting_.mesh;
  mesh.max_level = whole_or(section_["max_level"], mesh.max_level, large);
  mesh.ratio = whole_or(section_["ratio"], mesh.ratio, large);
  mesh.block = whole_or(section_["block"], mesh.block, 1024);
  mesh.buffer = whole_or(section_["buffer"], mesh.buffer, max_tag_buffer);
  mesh.nghost = 1;
  mesh.rank_weights = std::move(rank_weights);
  if (const InputValue most = inputs["grid.max_grid_size"]; !most.is("auto"))
    mesh.max_grid_size = most.int_vect(1, 1 << 30);
  setting_.every = whole_or(section_["every"], setting_.every, 1 << 30);
  if (section_["subcycle"].present()) setting_.subcycles = section_["subcycle"].boolean();
  require_nesting(mesh);
  if (mesh.max_level > 0 && geom.is_flat(0)) {
    refuse(cat("ParaView cannot read several levels that are flat along x; turn the problem so that ",
               geom.is_flat(1) || geom.is_flat(2) ? "y and z are" : "z is", " flat instead"));
  }
}

void AmrInputs::require_nesting(const AmrOptions& options) const {
  const auto fault = first_fault(options, geom_);
  if (fault) section_[fault->option].fail(fault->why);
}

StepperSetting AmrInputs::setting(const SolverNeeds& needs, const std::vector<std::string>& names,
                                  const Refinement& refinement) const {
  StepperSetting setting = setting_;
  setting.mesh.nghost = std::max(needs.nghost, 1);
  setting.mesh.cost = refinement.cost;
  if (!section_["buffer"].present()) setting.mesh.buffer = buffer_for(setting, needs.has_waves);
  require_nesting(setting.mesh);
  std::vector<Tagger> taggers = read_criteria(section_["refine"], names);
  if (refinement.tag) taggers.push_back(refinement.tag);
  setting.refinement = {refinement.initial,
                        [taggers](FabArray<int>& tags, const FieldLevel& state, double time) {
                          for (const Tagger& tag : taggers) tag(tags, state, time);
                        }};
  return setting;
}

}  // namespace ashlar::detail
