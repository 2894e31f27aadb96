#include "ashlar/stencil/step_exchange.hpp"

#include <algorithm>

namespace ashlar::detail {

StepExchange::StepExchange(const Storage<double>& field, const Geometry& geom, const IntVect& width)
    : targets_{nullptr, field.nghost, width} {
  const Layout& layout = field.layout;
  const std::vector<int>& own = layout.local_boxes();
  const auto local = [&](int box) {
    return static_cast<int>(std::ranges::lower_bound(own, box) - own.begin());
  };
  const Placement placement{layout.boxes(), layout.owners()};
  CopyPlan plan =
      plan_copy(placement, placement,
                {field.type, Periodicity(geom).period(), {.owned = true}, {.ghosts = width}, true},
                layout.comm().rank());

  std::vector<GhostTarget> table(own.size() * GhostTargets::directions);
  const auto give_to_the_step = [&](const Copy& copy) {
    const Box valid = layout.boxes()[copy.src];
    const Box cells = shift(copy.region, -copy.shift);
    const IntVect direction = min(cells.lo() - valid.lo(), 1) - min(valid.hi() - cells.hi(), 1);
    if (!all_le(2 * width, valid.size()) || direction == 0 || cells != targets_.side(valid, direction))
      return false;
    GhostTarget& target = table[GhostTargets::index(local(copy.src), direction)];
    if (target.row != 0) return false;
    const Array4<double>& to = field.array(local(copy.dst));
    target = {to.data() - field.array(local(copy.src)).data(), to.stride(1), to.stride(2), to.stride(3)};
    target.origin = target.place(copy.shift - to.box().lo(), 0);
    return true;
  };
  if (std::erase_if(plan.local, give_to_the_step) > 0) {
    table_ = {table, "ashlar::ghost_targets"};
    targets_.table = table_.data();
  }
  rest_ = std::make_unique<Exchange>(plan, own, own, Combine::replace, layout.comm());
}

}  // namespace ashlar::detail
