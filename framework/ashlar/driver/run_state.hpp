// All that the time loop knows of a run's state: it can be plotted, saved, restored, checked and counted.
#pragma once

#include "ashlar/driver/schedule.hpp"
#include "ashlar/io/checkpoint_file.hpp"
#include "ashlar/io/plotfile.hpp"

namespace ashlar::detail {

/// Its mesh is its own affair, and may change in any step. All members but the two that count are collective.
class RunState {
 public:
  virtual ~RunState() = default;

  /// Called once, when the app's set-up is over. An Error unless files can hold the state.
  virtual void end_set_up() = 0;

  /// Called after that, unless the run is a restart.
  virtual void start() = 0;

  /// Called round each batch of steps. The second is left out if the app rejects it.
  virtual void begin_steps() = 0;
  virtual void end_steps() = 0;

  virtual void plot(const std::string& path, const Moment& now, const PlotOptions& options) = 0;

  /// It adds its names to `header`, and to `notes` whatever `resume` needs.
  virtual void save(const std::string& path, CheckpointHeader header, CheckpointNotes notes) const = 0;

  /// From a checkpoint that has no damage. An InputError if that does not fit.
  virtual CheckpointHeader restore(const std::string& path, const CheckpointNotes& notes) = 0;

  /// After `restore`: remakes what a checkpoint does not hold, as a step that ends at `time` leaves it.
  virtual void resume(const CheckpointNotes& notes, double time) = 0;

  /// An Error that names a value, its place and `step` unless the whole state is finite.
  virtual void require_finite(std::int64_t step) const = 0;

  /// The updates of cells, on all ranks, in the `steps` that have been taken since the last call.
  virtual double count_updates(std::int64_t steps) = 0;

  /// The cells on each level, if there can be several.
  virtual std::string progress_note() const = 0;

  /// `min=... max=... sum=...`, for the last line.
  virtual std::string summary() const = 0;
};

}  // namespace ashlar::detail
