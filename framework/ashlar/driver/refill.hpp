// Checkpoints hold no ghosts, and an app that fills them after each update reads them before it next does.
#pragma once

#include "ashlar/io/named_field.hpp"

namespace ashlar::detail {

/// A restart repeats the set-up's last fills, but not for ghosts that the run still had as its set-up left
/// them, such as those that it clears after each deposit. All members are collective.
class Refill {
 public:
  /// At the end of the set-up. The fields must not be const.
  Refill(std::vector<NamedField> state, const Geometry& geom);

  /// Of the components that the set-up filled, those whose ghosts are no longer as it left them: a line
  /// `inner NAME` for ghosts in the domain or its periodic images, and `wall NAME` for the others.
  std::string changed_ghosts() const;

  /// Fills those of `changed`, with the walls at `time`. The fields may be on other layouts by now.
  void fill(const std::string& changed, double time) const;

 private:
  struct Ghosts {
    NamedField field;
    int comp;
    bool beyond_walls;
    std::uint64_t checksum_after_set_up = 0;
  };

  std::uint64_t checksum_of(const Ghosts& ghosts) const;

  std::vector<NamedField> state_;
  Geometry geom_;
  std::vector<std::vector<LastFill>> fills_;  // for each field
  std::vector<Ghosts> ghosts_;
};

}  // namespace ashlar::detail
