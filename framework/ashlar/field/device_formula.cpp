#include "ashlar/field/device_formula.hpp"

#include "ashlar/field/sampling.hpp"

namespace ashlar {

DeviceFormula::DeviceFormula(const Formula& formula, const Layout& layout, const Geometry& geom,
                             const IntVect& nghost)
    : program_(formula) {
  if (!program_.has_arrays()) return;
  std::vector<detail::Extent> extents;
  for (const int box : layout.local_boxes()) {
    const Box nodes = convert(grow(layout.boxes()[box], nghost), IndexType::node());
    extents.push_back({geom.position(nodes.lo(), nodes.type()), geom.position(nodes.hi(), nodes.type())});
  }
  detail::succeed_together(layout.comm(), [&] { program_.load_arrays(extents); });
  detail::note_arrays_read(formula, layout, geom);
}

}  // namespace ashlar
