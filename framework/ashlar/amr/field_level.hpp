// One level of a refined field.
#pragma once

#include "ashlar/field/fab_array.hpp"

namespace ashlar {

/// It refers to the field. Lists of them start at level 0.
struct FieldLevel {
  const MultiFab& field;
  Geometry geom;
  int level = 0;
};

}  // namespace ashlar
