// How a run begins, which decides what becomes of the output that is already on disk.
#pragma once

#include <charconv>
#include <cstdint>
#include <sstream>
#include <string>

namespace ashlar::detail {

struct Start {
  enum class Kind {
    new_run,  ///< no `restart` key: it replaces old output
    afresh,   ///< `restart: latest` found nothing: old output is repeated or kept
    restart   ///< old output up to `step` stays, and the rest is repeated or kept
  };

  Kind kind = Kind::new_run;
  std::int64_t step = -1;  ///< the checkpoint's, if there is one

  /// What the run had last written by then: the row, and the plot's step and checksum. Empty if the
  /// checkpoint does not say.
  std::string last_row = "none";
  std::string last_plot = "none";

  /// The same as `last_plot` for each set of particles, in lines of NAME/PLOT.
  std::string last_particle_plots{};

  /// As the plots of one set see it.
  Start of_particles(const std::string& name) const {
    Start own{kind, step};
    std::istringstream lines(last_particle_plots);
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with(name + '/')) own.last_plot = line.substr(name.size() + 1);
    }
    return own;
  }

  /// The step up to which entries on disk can be the run's own, by one of those two.
  std::int64_t step_of(const std::string& last) const {
    std::int64_t found = last.empty() ? step : -1;
    std::from_chars(last.data(), last.data() + last.size(), found);
    return found;
  }
};

}  // namespace ashlar::detail
