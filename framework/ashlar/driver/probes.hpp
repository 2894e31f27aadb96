// history.probes: the state's values at named points.
#pragma once

#include "ashlar/driver/boundary_section.hpp"
#include "ashlar/driver/field_state.hpp"
#include "ashlar/driver/outputs.hpp"

namespace ashlar::detail {

class Probes {
 public:
  /// An InputError for a bad name, or a point outside the domain.
  Probes(const Inputs& inputs, const Geometry& geom, const FieldState& state);

  void add(const NamedField& field, const std::optional<Walls>& walls);

  /// At the end of the set-up: adds a column for each component at each point in turn. This must outlive
  /// them.
  void add_columns(Outputs& outputs, const BoundarySection& boundary);

 private:
  struct Probed {
    NamedField field;
    std::optional<Walls> walls;
  };

  std::optional<Walls> known_walls(const Probed& probed, int comp, const BoundarySection& boundary) const;
  std::optional<Walls> complete_walls(const Probed& probed, const BoundarySection& boundary) const;
  std::vector<double> values(double time) const;

  Geometry geom_;
  const FieldState& state_;
  std::vector<std::pair<std::string, InputValue>> entries_;
  std::vector<RealVect> points_;
  std::vector<Probed> fields_;
};

}  // namespace ashlar::detail
