// A Formula made ready for users' kernels.
#pragma once

#include "ashlar/expression/program.hpp"
#include "ashlar/field/layout.hpp"

namespace ashlar {

/// Make it once for a layout, outside the time loop. It can be moved, not copied.
class DeviceFormula {
 public:
  /// Collective. Each rank reads the elements of the formula's arrays that its boxes and `nghost` layers
  /// round them need; elsewhere an array may give NaN. An Error for a host function of x, y and z.
  DeviceFormula(const Formula& formula, const Layout& layout, const Geometry& geom,
                const IntVect& nghost = 0);

  /// What a kernel captures. What depends on `time` alone is worked out here, once.
  FormulaView at(double time) const& { return detail::Access::make<FormulaView>(program_.at(time)); }
  void at(double time) && = delete;

 private:
  friend struct detail::Access;
  const detail::Program& data() const { return program_; }

  detail::Program program_;
};

}  // namespace ashlar
