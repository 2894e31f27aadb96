// The state of a run: named fields, one of which may have finer levels, particles and plain numbers.
#pragma once

#include <deque>
#include <functional>
#include <set>

#include "ashlar/driver/finer_levels.hpp"
#include "ashlar/driver/particle_sets.hpp"
#include "ashlar/driver/refill.hpp"
#include "ashlar/driver/run_state.hpp"
#include "ashlar/io/plot_levels.hpp"

namespace ashlar::detail {

/// It refers to the app's fields and keeps none of their layouts, so the app may assign others to them.
class FieldState final : public RunState {
 public:
  FieldState(const Geometry& geom, Comm comm)
      : geom_(geom), comm_(std::move(comm)), particles_(geom_, comm_) {}

  /// A hidden field is only saved, restored and checked.
  void add(const NamedField& field, bool hidden);
  void add(std::variant<double*, std::int64_t*> number, const std::string& name, bool optional);

  ParticleSets& particles() { return particles_; }

  /// If the fields were saved on other boxes, a restart gives those to `move_to` before it reads any value.
  void on_restart_boxes(std::function<void(const std::vector<BoxArray>&)> move_to) {
    move_to_ = std::move(move_to);
  }

  using LevelFill = std::function<void(MultiFab&, const FieldLevel&, double)>;
  using DerivedFill = std::variant<std::function<void(MultiFab&, double)>, LevelFill>;

  /// Its values are made when a plot first needs them, on the layout of the first field that is not hidden.
  void add_derived(std::vector<std::string> names, DerivedFill fill) {
    derived_.push_back({std::move(names), std::move(fill), {}});
  }

  /// An Error unless `field` has been added, and is not hidden.
  const std::vector<std::string>& names_for(const MultiFab& field) const;

  /// The stepper's state must be the only field that is not hidden. `inputs` must outlive this.
  void refine(std::unique_ptr<LevelStepper> stepper, const Inputs& inputs);
  bool is_refined() const { return finer_.has_value(); }
  std::vector<FieldLevel> refined_levels() const { return finer_.value().stepper().levels(); }

  /// `levels_of` calls `fill` for the ghosts of a solver's field.
  void fill_for_readers(const MultiFab& field, std::function<void()> fill) {
    solvers_field_ = &field;
    fill_ghosts_ = std::move(fill);
  }

  /// Only the field itself, unless it is the one that is refined. Collective.
  std::vector<FieldLevel> levels_of(const MultiFab& field) const;

  /// Of one component, for the history and the last line.
  std::vector<double> min_max_sum_of(const NamedField& field, int comp) const;

  /// From now on derived values are held only during a plot, in the room that `make_room` frees before it.
  void take_turns_with(std::function<void()> make_room) {
    make_room_ = std::move(make_room);
    drop_derived();
  }

  /// Those of the fields that are not hidden, and then the derived ones.
  std::vector<std::string> plottable_names() const;

  /// The fields that a plot of `names`, or of all if there are none, would hold. It makes room for derived
  /// ones, which it does not fill. An Error unless they can share a plot.
  std::vector<NamedField> prepare_plot(const std::vector<std::string>& names);

  void end_set_up() override;
  void start() override;
  void begin_steps() override;
  void end_steps() override;
  void plot(const std::string& path, const Moment& now, const PlotOptions& options) override;
  void save(const std::string& path, CheckpointHeader header, CheckpointNotes notes) const override;
  CheckpointHeader restore(const std::string& path, const CheckpointNotes& notes) override;
  void resume(const CheckpointNotes& notes, double time) override;
  void require_finite(std::int64_t step) const override;
  double count_updates(std::int64_t steps) override;
  std::string progress_note() const override { return finer_ ? finer_->cells() : ""; }
  std::string summary() const override;

 private:
  struct Derived {
    std::vector<std::string> names;
    DerivedFill fill;
    std::deque<MultiFab> values;  // for each level
  };

  const Layout& layout() const { return shape_of(shown_.front()).layout; }
  void drop_derived();
  void fill_derived(Derived& derived, double time);
  std::vector<LevelFields> saved_levels() const;
  void move_to_saved_boxes(const std::string& path);

  Geometry geom_;
  Comm comm_;
  ParticleSets particles_;
  std::vector<NamedField> fields_;
  std::vector<NamedField> shown_;  // those that are not hidden
  std::map<std::string, std::variant<double*, std::int64_t*>> numbers_;
  std::set<std::string> optional_numbers_;
  std::deque<Derived> derived_;
  std::function<void(const std::vector<BoxArray>&)> move_to_;
  std::function<void()> make_room_;
  const MultiFab* solvers_field_ = nullptr;
  std::function<void()> fill_ghosts_;
  std::optional<Refill> refill_;
  std::optional<FinerLevels> finer_;
};

}  // namespace ashlar::detail
