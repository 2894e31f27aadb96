// The state of a run on one level: named fields, and plain numbers.
#pragma once

#include <functional>

#include "ashlar/driver/refill.hpp"
#include "ashlar/driver/run_state.hpp"

namespace ashlar::detail {

/// It refers to the app's fields and keeps none of their layouts, so the app may assign others to them.
class FieldState final : public RunState {
 public:
  FieldState(const Geometry& geom, Comm comm) : geom_(geom), comm_(std::move(comm)) {}

  void add(const NamedField& field);
  void add(std::variant<double*, std::int64_t*> number, const std::string& name);

  /// A restart gives `move_to` the first field's saved boxes, before it reads any value.
  void restore_boxes(std::function<void(const BoxArray&)> move_to) { move_to_ = std::move(move_to); }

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

  Geometry geom_;
  Comm comm_;
  std::vector<NamedField> fields_;
  std::map<std::string, std::variant<double*, std::int64_t*>> numbers_;
  std::vector<Derived> derived_;
  std::function<void(const BoxArray&)> move_to_;
  std::optional<Refill> refill_;
};

}  // namespace ashlar::detail
