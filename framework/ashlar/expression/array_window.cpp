#include "ashlar/expression/array_window.hpp"

#include "ashlar/runtime/state.hpp"

namespace ashlar::detail {
namespace {

constexpr int wanted_brick = -1;

// Joins the wanted bricks into few boxes, and numbers them in `directory` from 1.
std::vector<Box> join_bricks(const Box& bricks, std::vector<int>& directory) {
  const auto all_wanted = [&](const Box& box) {
    bool all = bricks.contains(box);
    for_each_point(box,
                   [&](const IntVect& p) { all = all && directory[place_in(bricks, p)] == wanted_brick; });
    return all;
  };
  std::vector<Box> boxes;
  for_each_point(bricks, [&](const IntVect& lo) {
    if (directory[place_in(bricks, lo)] != wanted_brick) return;
    IntVect hi = lo;
    for (int axis = 0; axis < 3; ++axis) {
      while (all_wanted({lo.with(axis, hi[axis] + 1), hi + IntVect::unit(axis)})) ++hi[axis];
    }
    for_each_point(boxes.emplace_back(lo, hi), [&](const IntVect& p) {
      directory[place_in(bricks, p)] = static_cast<int>(boxes.size());
    });
  });
  return boxes;
}

}  // namespace

ArrayWindow::ArrayWindow(const DomainArray& array, const std::vector<Extent>& extents, Memory memory)
    : view_{array.map(), extents.size() == 1 ? 30 : 3, {}, nullptr, nullptr} {
  std::vector<Box> needed;
  Box all;
  for (const auto& [lo, hi] : extents) {
    const Box& box = needed.emplace_back(array.map()(lo), array.map()(hi));
    all = all.empty() ? box : Box(min(all.lo(), box.lo()), max(all.hi(), box.hi()));
  }
  const int brick = 1 << view_.brick_bits;
  view_.bricks = coarsen(all, brick);
  std::vector<int> directory(view_.bricks.num_points());
  for (const Box& box : needed) {
    for_each_point(coarsen(box, brick),
                   [&](const IntVect& p) { directory[place_in(view_.bricks, p)] = wanted_brick; });
  }
  std::vector<ArrayView::Part> parts(1);
  std::size_t size = 0;
  for (const Box& bricks : join_bricks(view_.bricks, directory)) {
    parts.push_back({intersect(refine(bricks, brick), all), nullptr});
    size += parts.back().elements.num_points();
  }

  values_ = {size, "ashlar::array", memory};
  std::vector<double> staged(on_gpu() && memory != Memory::pinned ? size : 0);
  double* const host = staged.empty() ? values_.data() : staged.data();
  std::int64_t start = 0;
  for (auto& [elements, values] : std::span(parts).subspan(1)) {
    array.read(elements, host + start);
    values = values_.data() + start;
    start += elements.num_points();
  }
  values_.upload(staged);
  directory_ = {directory, "ashlar::array_directory"};
  parts_ = {parts, "ashlar::array_parts"};
  view_.directory = directory_.data();
  view_.parts = parts_.data();
}

}  // namespace ashlar::detail
