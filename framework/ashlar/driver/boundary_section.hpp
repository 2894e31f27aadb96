// The boundary section: which axes are periodic, the Walls that an app asks for, and the banner's line on
// them.
#pragma once

#include <array>
#include <optional>

#include "ashlar/inputs/boundary_inputs.hpp"
#include "ashlar/runtime/comm.hpp"

namespace ashlar::detail {

/// For each axis, whether the app has declared it periodic or not.
using DeclaredAxes = std::array<std::optional<bool>, 3>;

class BoundarySection {
 public:
  /// An InputError if the inputs contradict `declared`.
  BoundarySection(const Inputs& inputs, const DeclaredAxes& declared, Comm comm);

  const std::array<bool, 3>& periodic() const { return periodic_; }

  using ReadAxis = std::function<void(Walls& walls, int axis, const InputValue& value)>;
  Walls read(const Geometry& geom, int ncomp, const ReadAxis& read_axis);

  /// What `read` returned for `ncomp` components, if the app still holds just one such, and has not changed
  /// it.
  std::optional<Walls> only_one_held(const Geometry& geom, int ncomp) const;

  /// An InputError if an axis that the app declared has conditions, and `read` was never called.
  void require_no_unread_walls() const;

 private:
  struct Reading {
    int ncomp;
    std::weak_ptr<const void> settings;
  };

  InputValue input(int axis) const;

  const Inputs& inputs_;
  DeclaredAxes declared_;
  Comm comm_;
  std::array<bool, 3> periodic_{};
  std::vector<Reading> readings_;
};

std::string boundary_key(int axis);

/// Such as `walls: x=dirichlet y=even|robin z=periodic`.
std::string describe_walls(const Inputs& inputs, const Geometry& geom);

}  // namespace ashlar::detail
