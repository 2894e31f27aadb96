// A run's checkpoints: which one it starts from, when it writes them, and which it keeps.
#pragma once

#include <map>

#include "ashlar/driver/cadence.hpp"
#include "ashlar/io/checkpoint_file.hpp"

namespace ashlar::detail {

/// All members but the getters are collective.
class Checkpoints {
 public:
  Checkpoints(const Inputs& inputs, const Geometry& geom, Comm comm);

  const std::string& prefix() const { return prefix_; }
  Cadence cadence() const { return cadence_.value_or(Cadence{}); }

  /// Whether the last step is saved, so that a restart finds the run finished.
  bool saves_the_end() const { return cadence_ || (restart_.is("latest") && !turned_off_); }

  /// How to go on from the checkpoint of `step`.
  std::string restart_hint(std::int64_t step) const;

  /// Sets `state` from the checkpoint that `restart` names, if there is one. Without that key, any checkpoint
  /// under the prefix is an InputError.
  std::optional<CheckpointHeader> restore(const std::vector<NamedField>& state);

  /// For a run that goes on from `step`, and has a wall-clock limit if `is_timed`: an InputError if it would
  /// overwrite good checkpoints, and an Error if it could not write its own. It changes nothing on disk.
  void check(std::int64_t step, bool is_timed);

  /// Removes what a killed run left half written.
  void start() const;

  /// Saves `state` unless that step has a good checkpoint, and then removes those that are no longer kept.
  void write(const std::vector<NamedField>& state, const Moment& now, const TimeBase& base);

 private:
  std::vector<std::int64_t> steps() const;
  std::optional<std::string> latest();
  bool is_good(std::int64_t step);
  void remove_old(std::int64_t newest);

  Geometry geom_;
  Comm comm_;
  InputValue restart_;
  std::string inputs_;
  std::string prefix_;
  std::optional<Cadence> cadence_;
  std::optional<std::int64_t> keep_;
  bool turned_off_;
  bool is_replay_ = false;
  std::int64_t foreign_through_ = -1;  // Up to this step, those under the prefix may be another run's.
  std::map<std::int64_t, bool> known_good_;
};

}  // namespace ashlar::detail
