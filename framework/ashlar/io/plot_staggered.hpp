// The face, edge and node values that a plotfile keeps unaveraged.
#pragma once

#include <optional>

#include "ashlar/io/stored_values.hpp"

namespace ashlar::detail {

/// The points of centring `type` in `cells`, as a box of plain indices.
inline Box indices_of(const Box& cells, IndexType type) { return {cells.lo(), cells.hi() + type.nodal()}; }

/// Each point is stored once, by the box that owns it, so the stored boxes are disjoint ranges of indices.
class StaggeredValues {
 public:
  /// Those of the components `names` that are not on cells. The levels' fields must outlive this.
  StaggeredValues(const std::vector<LevelFields>& levels, const std::vector<std::string>& names);

  /// A little more than they take in the file.
  std::uintmax_t bytes() const;

  /// Adds their groups to a new file, with room for the values.
  void add_structure(hid_t file, bool views) const;

  /// Writes this rank's part, with no communication.
  void write(hid_t file) const;

 private:
  struct Component {
    NamedField field;
    int comp;
    std::size_t level;
    Box domain;
    StoredValues stored;
    std::vector<std::pair<int, int>> mine;  // a local box, and one of the stored boxes that it owns
  };

  std::vector<Component> components_;
};

/// Where a file keeps a component's unaveraged values, if it has any.
std::optional<StoredValues> staggered_values(hid_t file, std::size_t level, const std::string& name,
                                             const Box& domain);

}  // namespace ashlar::detail
