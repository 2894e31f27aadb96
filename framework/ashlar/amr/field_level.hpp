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

namespace detail {

/// A field like `like` for a level that regrids remake. Its values start undefined.
inline MultiFab level_field(const Layout& layout, const MultiFab& like) {
  return Access::make<MultiFab>(std::make_shared<Storage<double>>(
      FieldShape{layout, like.type(), like.nghost(), like.ncomp()}, Memory::level));
}

}  // namespace detail

}  // namespace ashlar
