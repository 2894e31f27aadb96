// A checkpoint's operations, as the Driver needs them. All are collective.
#pragma once

#include <optional>

#include "ashlar/io/checkpoint.hpp"
#include "ashlar/particles/particle_container.hpp"

namespace ashlar::detail {

/// The moment from which a run has taken steps of `dt`. Times are counted from it, and a restart that counted
/// from elsewhere would round them differently. A dt of 0 means that there is none.
struct TimeBase {
  double dt = 0;
  double time = 0;
  std::int64_t step = 0;
};

using PlainNumber = std::variant<double, std::int64_t>;
using PlainNumbers = std::map<std::string, PlainNumber>;

inline std::string type_name(const PlainNumber& number) {
  return std::holds_alternative<double>(number) ? "double" : "int64";
}

/// The number `name`, which is a T, or an InputError that names `path`. It is not collective.
template <class T>
T saved_number(const std::string& path, const PlainNumbers& numbers, const std::string& name) {
  const auto found = numbers.find(name);
  if (found == numbers.end()) {
    std::string others;
    for (const auto& other : numbers) others += cat(others.empty() ? ", only '" : ", '", other.first, "'");
    throw InputError(cat("cannot read ", path, ": it has no number '", name, "'", others));
  }
  if (const T* value = std::get_if<T>(&found->second)) return *value;
  throw InputError(cat("cannot read ", path, ": '", name, "' is ", type_name(found->second),
                       " in the file and ", type_name(T{}), " here"));
}

/// Its geometry and names are level 0's.
struct CheckpointHeader : FileHeader {
  TimeBase base;
  PlainNumbers numbers{};  ///< the same on every rank; their bits are kept
  std::vector<std::string>
      particles{};  ///< the names of its sets of them, in rising order; only readers get these
};

/// What the Driver adds, outside the checksums, where older readers pass over it. Any may be empty.
struct CheckpointNotes {
  std::string app;
  std::string changed_ghosts;  ///< see Refill
  std::string last_row;        ///< see Start
  std::string last_plot;
  std::string last_particle_plots;
  std::string other_inputs;   ///< the last step that other inputs computed, and the keys that differed
  std::string defined_files;  ///< see checksums_of_files
};

using ParticlesByName = std::map<std::string, ParticleContainer*>;

/// Levels may differ in their components, and may have no boxes.
void save_checkpoint(const std::string& path, const std::vector<LevelFields>& levels,
                     const CheckpointHeader& header, const CheckpointNotes& notes = {},
                     const ParticlesByName& particles = {});

CheckpointNotes notes_of_checkpoint(const std::string& path, const Comm& comm);

/// Reads the whole file, shared among the ranks, and says what is wrong with it, if anything. A file that
/// cannot be opened, a plotfile or a later format version is not damage, but an InputError.
std::optional<std::string> checkpoint_damage(const std::string& path, const Comm& comm);

/// For a file that has no damage. It may have more levels than these.
CheckpointHeader load_checkpoint(const std::string& path, const std::vector<LevelFields>& levels);

/// The same for one of its sets of particles.
void load_checkpoint(const std::string& path, const std::string& name, ParticleContainer& particles);

}  // namespace ashlar::detail
