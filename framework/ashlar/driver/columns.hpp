// The named numbers that a run reports of its state: the history's columns after step and time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ashlar/driver/landings.hpp"

namespace ashlar::detail {

class Columns {
 public:
  /// Collective. It returns a value for each name of its group.
  using Values = std::function<std::vector<double>(double time)>;

  explicit Columns(const Landings& landings) : landings_(landings) {}

  /// A group of columns that are found together.
  void add(const std::vector<std::string>& names, Values values);

  const std::vector<std::string>& names() const { return names_; }

  /// Collective. A group none of whose columns is `wanted` is not evaluated, and gives zeros.
  std::vector<double> values(double time, const std::vector<bool>& wanted) const;
  std::vector<double> values(double time) const { return values(time, std::vector(names_.size(), true)); }

 private:
  struct Group {
    std::ptrdiff_t first, end;
    Values values;
  };

  const Landings& landings_;
  std::vector<std::string> names_;
  std::vector<Group> groups_;
};

}  // namespace ashlar::detail
