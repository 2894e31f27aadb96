// Steps one field on a hierarchy, by Berger and Colella's recursion: subcycling, regrids and ghosts in time.
#pragma once

#include <optional>

#include "ashlar/amr/composite.hpp"
#include "ashlar/amr/fill_patch.hpp"
#include "ashlar/amr/level_errors.hpp"
#include "ashlar/amr/refinement.hpp"

namespace ashlar::detail {

struct StepperSetting {
  AmrOptions mesh;
  int every = 2;  ///< a level's steps between regrids above it, or 0 for none
  bool subcycles = true;
  Refinement refinement;
  bool keeps_saved_mesh = false;  ///< even if the inputs that shape it have changed
};

struct StepSpan {
  double time;
  double dt;
  double end;  ///< time + dt, rounded as the next step's time is
};

struct StepOutcome {
  bool is_taken;
  std::optional<double> limit;  ///< of this step's next try or, if it is known, of the next step
};

/// A subclass gives the physics of a level. Between steps of level 0, the levels' boxes and valid cells are
/// all that the next step depends on. All is collective.
class LevelStepper {
 public:
  LevelStepper(const LevelStepper&) = delete;
  LevelStepper& operator=(const LevelStepper&) = delete;
  virtual ~LevelStepper() = default;

  const AmrMesh& mesh() const { return mesh_; }
  std::vector<FieldLevel> levels() const;
  MultiFab& state(int level) { return level == 0 ? base_ : finer_[level - 1]; }

  /// Makes the first mesh, with the initial state on each level.
  void start();

  /// For a restart: makes the levels above 0 on these boxes, for the caller to read into. `resume` follows,
  /// and chooses the mesh anew if the inputs that shape it have changed.
  void take_boxes(const std::vector<BoxArray>& finer);
  void resume(double time, bool rebuilds);

  /// As the mesh's, between steps of level 0. No value changes.
  void rebalance();

  /// Of level 0's next step, so that each level is stable in the steps that it expects to take.
  double stability_limit();

  /// Step `number` of level 0, with the regrid that follows it. If it turns out too long, it changes nothing
  /// but the limit, and returns false.
  bool step(std::int64_t number, const StepSpan& span);

  /// The cells of all levels that have been updated since the last call.
  std::int64_t take_updates() { return std::exchange(updates_, 0); }
  double seconds_in_regrids() const { return seconds_in_regrids_; }

  /// For a reader of the state, between steps of level 0.
  void fill_ghosts();

  /// The finest level that has taken a step in this process.
  int finest_so_far() const { return finest_so_far_; }

  /// Frees the working fields until the next step.
  void release_memory();

 protected:
  /// A level's stable step is shorter than its parent's by the ratio to the power `order`.
  LevelStepper(MultiFab& base, const Geometry& geom, StepperSetting setting, int order);

  int num_levels() const { return 1 + static_cast<int>(finer_.size()); }
  double time_of(int level) const { return clocks_[level].time; }
  Cover cover(int level);
  LevelPair pair_below(int level);

  /// The level under `level` at `time`, with its ghosts filled.
  FromBelow below(int level, double time);

  /// Fills the ghosts of a level's state for its time, unless they already are.
  void fill_state(int level);
  bool is_filled(int level) const { return clocks_[level].is_filled; }
  void note_unfilled(int level) { clocks_[level].is_filled = false; }

  /// The valid cells of a level have changed.
  void note_change(int level);
  void note_limit(int level, double limit) { clocks_[level].limit = limit; }
  bool knows_limit(int level) const { return clocks_[level].limit.has_value(); }

  void average_down_to(int level);

  /// As far as the levels are at the same time.
  void average_down_from(int level);

  /// For a subclass that steps all levels together: they have reached `time`, and are averaged down.
  void note_joint_step(double time);

  /// If `work`, which a regrid at `time` has caused, runs out of memory, the Error says how the mesh has
  /// grown.
  void minding_memory(double time, const std::function<void()>& work) const;

  /// Whether the mesh may change after the first.
  bool regrids() const { return setting_.every > 0; }

  /// As the mesh's, with the state moved to the new levels.
  bool regrid(int base, bool only_adds = false);

  /// The same above level 0, if that is due after its step `number`.
  void regrid_after(std::int64_t number);

 private:
  virtual double find_limit(int level) = 0;

  /// One step of a level alone.
  virtual StepOutcome try_step(int level, const StepSpan& span) = 0;

  /// Once the finer levels have caught up: refluxes, and averages down.
  virtual void finish_step(int level) = 0;

  /// During a level's step: its state at the start, with the ghosts filled.
  virtual const MultiFab& previous(int level) = 0;

  /// The ghosts that the level's own boxes and walls give.
  virtual void fill_boundary(int level) = 0;
  virtual void interpolate(const InterpolationPass& pass) { interpolate_any_state(pass); }

  /// A level is about to leave these boxes for `next`, or to go. `settle` follows once it has its new cells.
  virtual void leave(int /*level*/, const BoxArray& /*next*/) {}
  virtual void settle(int /*level*/, const BoxArray& /*last*/) {}

  /// Drops or makes whatever else a level needs. Making must not communicate.
  virtual void release(int level) = 0;
  virtual void make_room(int level) = 0;

  /// Makes what a level above 0 will need with the one below, so that it counts towards the regrid's time.
  virtual void plan(int /*level*/) {}

  struct Clock {
    double time = 0;                 // of the state
    std::optional<StepSpan> step{};  // while finer levels catch up
    std::optional<double> limit{};
    bool is_filled = false;
  };

  // Where a step comes among those between two regrids.
  struct Turn {
    std::int64_t phase;
    bool follows_regrid;
  };

  double limit(int level);
  bool advance(int level, const StepSpan& span, const Turn& turn);
  void catch_up(int level, const StepSpan& parent, const Turn& parent_turn);
  bool choose_levels(int base, bool only_adds = false);
  void move_to_mesh(int base);
  void remake(int level);
  void drop_levels_from(int level);
  void add_empty_levels();

  StepperSetting setting_;
  AmrMesh mesh_;
  int substeps_;
  MultiFab& base_;
  std::vector<MultiFab> finer_;  // with room for all, so that each keeps its address
  std::vector<Clock> clocks_;
  int finest_so_far_ = 0;
  std::int64_t updates_ = 0;
  double seconds_in_regrids_ = 0;
};

}  // namespace ashlar::detail
