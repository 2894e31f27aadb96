// A run's checkpoints: which one it starts from, when it writes them, and which it keeps.
#pragma once

#include <map>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/driver/kept_files.hpp"
#include "ashlar/driver/run_state.hpp"
#include "ashlar/io/locks.hpp"

namespace ashlar::detail {

/// All members but the getters and `set_app` are collective.
class Checkpoints {
 public:
  Checkpoints(const Inputs& inputs, const Geometry& geom, Comm comm, Locks& locks, KeptFiles& kept);

  void set_app(std::string name) { app_ = std::move(name); }

  const std::string& prefix() const { return prefix_; }
  Cadence cadence() const { return cadence_.value_or(Cadence{}); }
  bool seeks_the_latest() const { return restart_.is("latest"); }

  /// Whether the inputs ask for any. The caller must then hold the prefix's lock. Any other run saves only if
  /// it is signalled.
  bool are_planned() const { return cadence_ || seeks_the_latest() || inputs_["run.wall_time"].present(); }

  /// Whether the last step is saved, so that a restart finds the run finished.
  bool saves_the_end() const { return cadence_ || (seeks_the_latest() && !turned_off_); }

  /// Whether the run went on from a checkpoint of inputs that give another answer.
  bool answer_has_changed() const { return answer_has_changed_; }

  /// Those of the checkpoint that the run went on from.
  const CheckpointNotes& old_notes() const { return old_notes_; }

  /// How to go on from the checkpoint of `step`.
  std::string restart_hint(std::int64_t step) const;

  /// Sets `state` from the checkpoint that `restart` names, if there is one. Without that key, any file under
  /// the prefix is an InputError.
  std::optional<CheckpointHeader> restore(RunState& state);

  /// For a run that goes on from `step`: an InputError if it would overwrite good checkpoints, and an Error
  /// if it could not write its own. It changes nothing on disk.
  void check(std::int64_t step);

  /// Removes what a killed run left half written.
  void start() const;

  /// Saves `state` unless that step has a good checkpoint, and then removes those that are no longer kept.
  void write(const RunState& state, const Moment& now, const TimeBase& base, CheckpointNotes notes);

 private:
  void list_files();
  void require_no_files() const;
  std::optional<std::string> latest();
  void compare_with(const std::string& path, const CheckpointHeader& header);
  const std::string& file_checksums();
  void claim_a_prefix(std::int64_t step);
  bool is_there(std::int64_t step) const;
  bool is_good(std::int64_t step);
  void remove_old(std::int64_t newest);

  const Inputs& inputs_;
  Geometry geom_;
  Comm comm_;
  Locks& locks_;
  KeptFiles& kept_;
  InputValue restart_;
  std::string app_;
  CheckpointNotes old_notes_;
  std::string other_inputs_;                   // as in the notes
  std::optional<std::string> file_checksums_;  // of the defined arrays and tables, once they are needed
  std::string prefix_;
  std::optional<Cadence> cadence_;
  std::optional<std::int64_t> keep_;
  bool turned_off_;
  bool answer_has_changed_ = false;
  bool is_replay_ = false;
  bool is_set_apart_ = false;          // The prefix is no longer that of the inputs.
  std::int64_t foreign_through_ = -1;  // Up to this step, those under the prefix may be another run's.
  // By step: whether each is good, once that is known.
  std::map<std::int64_t, std::optional<bool>> files_;
};

}  // namespace ashlar::detail
