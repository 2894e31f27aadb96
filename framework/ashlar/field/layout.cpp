#include "ashlar/field/layout.hpp"

#include <string_view>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

std::uint64_t fingerprint_of(const BoxArray& boxes, const DistributionMapping& owners) {
  std::vector<int> numbers;
  numbers.reserve(std::size_t{7} * boxes.size());
  for (int b = 0; b < boxes.size(); ++b) {
    const IntVect lo = boxes[b].lo();
    const IntVect hi = boxes[b].hi();
    numbers.insert(numbers.end(), {lo[0], lo[1], lo[2], hi[0], hi[1], hi[2], owners[b]});
  }
  return std::hash<std::string_view>()(
      {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(int)});
}

}  // namespace

Layout::Layout(const BoxArray& boxes, const Comm& comm)
    : Layout(boxes, DistributionMapping(boxes, comm.size()), comm) {}

Layout::Layout(const BoxArray& boxes, DistributionMapping owners, const Comm& comm) {
  detail::require(owners.size() == boxes.size(), "Layout: there are ", boxes.size(), " boxes but ",
                  owners.size(), " owners");
  for (int b = 0; b < boxes.size(); ++b) {
    detail::require(owners[b] < comm.size(), "Layout: box ", b, " is given to rank ", owners[b],
                    ", and the last rank is ", comm.size() - 1);
  }
  std::vector<int> local = owners.boxes_of(comm.rank());
  const std::uint64_t fingerprint = fingerprint_of(boxes, owners);
  data_ = std::make_shared<detail::LayoutData>(
      detail::LayoutData{boxes, std::move(owners), comm, std::move(local), fingerprint, fingerprint, {}});
}

Layout detail::matching_layout(const Layout& layout, const BoxArray& boxes) {
  Layout matching(boxes, layout.owners(), layout.comm());
  matching.data_->family = layout.data_->family;
  return matching;
}

Layout coarsen(const Layout& layout, const IntVect& ratio) {
  return detail::matching_layout(layout, coarsen(layout.boxes(), ratio));
}

Layout refine(const Layout& layout, const IntVect& ratio) {
  return detail::matching_layout(layout, refine(layout.boxes(), ratio));
}

}  // namespace ashlar
