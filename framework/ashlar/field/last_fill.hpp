// How a field's ghosts were last filled, so that a restart can fill them in the same way.
#pragma once

#include <memory>

#include "ashlar/mesh/geometry.hpp"

namespace ashlar::detail {

struct LastFill {
  Geometry geom;
  int first_comp;
  int ncomp;
  bool faces_only;
  IntVect width;

  /// The Walls' settings, if there were any. A condition may refer to the app's own variables, so they
  /// may be used only while the app holds them.
  std::weak_ptr<const void> walls;
};

}  // namespace ashlar::detail
