#include "ashlar/driver/columns.hpp"

#include <algorithm>

namespace ashlar::detail {

void Columns::add(const std::vector<std::string>& names, Values values) {
  groups_.push_back({std::ssize(names_), std::ssize(names_) + std::ssize(names), std::move(values)});
  names_.insert(names_.end(), names.begin(), names.end());
}

std::vector<double> Columns::values(double time, const std::vector<bool>& wanted) const {
  std::vector<double> row(names_.size());
  for (const Group& group : groups_) {
    if (std::any_of(wanted.begin() + group.first, wanted.begin() + group.end, std::identity()))
      std::ranges::copy(group.values(landings_.past_rounding(time)), row.begin() + group.first);
  }
  return row;
}

}  // namespace ashlar::detail
