// The state of a run on one level: named fields, and plain numbers.
#pragma once

#include <functional>

#include "ashlar/driver/refill.hpp"
#include "ashlar/driver/run_state.hpp"
#include "ashlar/io/plot_levels.hpp"

namespace ashlar::detail {

/// It refers to the app's fields and keeps none of their layouts, so the app may assign others to them.
class FieldState final : public RunState {
 public:
  FieldState(const Geometry& geom, Comm comm) : geom_(geom), comm_(std::move(comm)) {}

  void add(const NamedField& field);
  void add(std::variant<double*, std::int64_t*> number, const std::string& name);

  /// If the fields were saved on other boxes, a restart gives those to `move_to` before it reads any value.
  void on_restart_boxes(std::function<void(const std::vector<BoxArray>&)> move_to) {
    move_to_ = std::move(move_to);
  }

  /// An Error unless the fields can share a plot.
  void require_one_layout() const { require_plottable({{geom_, fields_}}); }

  /// `values` moves to the first field's layout before each plot.
  void add_derived(MultiFab values, std::vector<std::string> names,
                   std::function<void(MultiFab&, double)> fill) {
    derived_.push_back({std::move(values), std::move(names), std::move(fill)});
  }

  void end_set_up() override;
  void plot(const std::string& path, const Moment& now, const PlotOptions& options) override;
  void save(const std::string& path, CheckpointHeader header, CheckpointNotes notes) const override;
  CheckpointHeader restore(const std::string& path, const CheckpointNotes& notes) override;
  void require_finite(std::int64_t step) const override;
  std::int64_t updates_a_step() const override { return layout().boxes().num_cells(); }
  std::string summary() const override;

 private:
  struct Derived {
    MultiFab values;
    std::vector<std::string> names;
    std::function<void(MultiFab&, double)> fill;
  };

  const Layout& layout() const { return shape_of(fields_.front()).layout; }
  void move_to_saved_boxes(const std::string& path);

  Geometry geom_;
  Comm comm_;
  std::vector<NamedField> fields_;
  std::map<std::string, std::variant<double*, std::int64_t*>> numbers_;
  std::vector<Derived> derived_;
  std::function<void(const std::vector<BoxArray>&)> move_to_;
  std::optional<Refill> refill_;
};

}  // namespace ashlar::detail
