#include "ashlar/driver/checkpoints.hpp"

#include <algorithm>
#include <filesystem>
#include <iterator>

#include "ashlar/driver/progress.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/kernel/reduce_ops.hpp"

namespace ashlar::detail {

namespace {

// Each line of `Inputs::resolved()`, by its key.
std::map<std::string, std::string> lines_by_key(const std::string& resolved) {
  std::map<std::string, std::string> lines;
  std::istringstream text(resolved);
  std::string section;
  for (std::string line; std::getline(text, line);) {
    const std::string name = line.substr(0, line.find(':'));
    if (line.starts_with("  ")) {
      lines[cat(section, '.', name.substr(2))] = line;
    } else {
      section = name;
    }
  }
  return lines;
}

std::string changed_keys(const std::string& before, const std::string& now) {
  if (before.empty()) return {};
  auto old_lines = lines_by_key(before);
  std::string keys;
  for (const auto& [key, line] : lines_by_key(now)) {
    if (old_lines[key] != line) keys += ' ' + key;
    old_lines.erase(key);
  }
  for (const auto& [key, line] : old_lines) keys += ' ' + key;
  return keys;
}

}  // namespace

Checkpoints::Checkpoints(const Inputs& inputs, const Geometry& geom, Comm comm)
    : geom_(geom),
      comm_(std::move(comm)),
      restart_(inputs["restart"]),
      inputs_(inputs.resolved()),
      prefix_(inputs["checkpoint.prefix"].present() ? inputs["checkpoint.prefix"].text() : "chk"),
      cadence_(read_cadence(inputs, "checkpoint", inputs["checkpoint.prefix"], {})),
      turned_off_(!cadence_ &&
                  (inputs["checkpoint.every"].present() || inputs["checkpoint.interval"].present())) {
  if (const InputValue keep = inputs["checkpoint.keep"]; !keep.is("all")) {
    keep_ = keep.integer(1, Schedule::max_steps);
    if (!cadence_ && !turned_off_ && comm_.rank() == 0) {
      std::fprintf(stderr, "warning: %s: with no checkpoint.every or interval, none is written on the way\n",
                   keep.place().c_str());
    }
  }
}

std::optional<CheckpointHeader> Checkpoints::restore(const std::vector<NamedField>& state) {
  if (!restart_.present()) {
    const std::vector<std::int64_t> found = steps();
    if (found.empty()) return std::nullopt;
    throw InputError(
        cat(numbered_path(prefix_, found.back()),
            " is a checkpoint of an earlier run; go on with restart=latest, or start afresh with "
            "another checkpoint.prefix or after removing ",
            prefix_, "_*.hdf"));
  }
  const bool is_named = !restart_.is("latest");
  const std::string named = restart_.text();
  try {
    const std::optional<std::string> path = is_named ? named : latest();
    if (!path) {
      say(comm_, cat("there is no ", prefix_, "_*.hdf to restart from, so the run starts afresh"));
      return std::nullopt;
    }
    if (const auto damage = is_named ? checkpoint_damage(named, comm_) : std::nullopt)
      throw InputError(*damage);
    CheckpointHeader header = load_checkpoint(*path, state, geom_);
    std::error_code absent;
    if (!std::filesystem::equivalent(*path, numbered_path(prefix_, header.step), absent))
      foreign_through_ = header.step;
    foreign_through_ = comm_.all_reduce(foreign_through_, Max{});
    say(comm_, cat("restarting from ", *path, " at step ", header.step, ", time ", header.time));
    if (const std::string keys = changed_keys(header.inputs, inputs_); !keys.empty()) {
      say(comm_, "inputs that differ from the checkpoint's:" + keys);
    }
    return header;
  } catch (const InputError& error) {
    restart_.fail(error.what());
  }
}

std::optional<std::string> Checkpoints::latest() {
  const std::vector<std::int64_t> found = steps();
  for (auto step = found.rbegin(); step != found.rend(); ++step) {
    std::string path = numbered_path(prefix_, *step);
    const std::optional<std::string> damage = checkpoint_damage(path, comm_);
    known_good_[*step] = !damage;
    if (!damage) return path;
    if (comm_.rank() == 0) std::fprintf(stderr, "warning: %s; passing over it\n", damage->c_str());
  }
  if (found.empty()) return std::nullopt;
  throw InputError(cat("all ", found.size(), " checkpoint(s) ", prefix_,
                       "_*.hdf are damaged; to start afresh, remove them"));
}

void Checkpoints::check(std::int64_t step, bool is_timed) {
  // A run that asks for no checkpoints may replay old steps, or start in a folder that it cannot write.
  if (!saves_the_end() && !is_timed && !restart_.is("latest")) {
    const std::vector<std::int64_t> found = steps();
    is_replay_ = !found.empty() && found.back() > step;
    if (!is_replay_) return;
    say(comm_, cat("warning: this replays steps before ", numbered_path(prefix_, found.back()),
                   ", and cuts back any plots and history that it shares with that run"));
    prefix_ += "_replay";
    keep_.reset();
    return;
  }
  for (const std::int64_t later : steps()) {
    if (later <= step || !is_good(later)) continue;
    restart_.fail(
        cat("going on from step ", step, " would overwrite or mix with ", numbered_path(prefix_, later),
            ", which is good; use restart=latest or another checkpoint.prefix, or remove the later ones"));
  }
  on_first_rank(comm_, [&] { require_writable(numbered_path(prefix_, step + 1)); });
}

std::string Checkpoints::restart_hint(std::int64_t step) const {
  const std::string path = numbered_path(prefix_, step);
  return is_replay_ ? cat("restart=", path, " goes on from there") : "restart=latest goes on from " + path;
}

void Checkpoints::start() const {
  // A run that was asked for no checkpoints may share its folder with one that is writing them.
  if (cadence_ || restart_.present()) on_first_rank(comm_, [&] { remove_drafts(prefix_); });
}

void Checkpoints::write(const std::vector<NamedField>& state, const Moment& now, const TimeBase& base) {
  const std::vector<std::int64_t> found = steps();
  if (!is_replay_ && std::binary_search(found.begin(), found.end(), now.step) && is_good(now.step)) return;
  save_checkpoint(numbered_path(prefix_, now.step), state,
                  {{geom_, now.time, now.step, names_of(state), inputs_}, base});
  known_good_[now.step] = true;
  if (keep_) remove_old(now.step);
}

void Checkpoints::remove_old(std::int64_t newest) {
  std::vector<std::int64_t> older = steps();
  std::erase_if(older, [&](std::int64_t step) { return step >= newest || step <= foreign_through_; });
  for (std::int64_t kept = 1; kept < *keep_ && !older.empty(); older.pop_back()) {
    try {
      if (is_good(older.back())) ++kept;
    } catch (const InputError&) {
      continue;  // A file that this run cannot read does not count, and is no reason to stop.
    }
  }
  on_first_rank(comm_, [&] {
    for (const std::int64_t step : older) std::filesystem::remove(numbered_path(prefix_, step));
  });
}

std::vector<std::int64_t> Checkpoints::steps() const {
  std::string list;
  on_first_rank(comm_, [&] {
    for (const std::int64_t step : steps_on_disk(prefix_)) list += cat(step, ' ');
  });
  std::istringstream words(broadcast(comm_, list, 0));
  words.imbue(std::locale::classic());
  return {std::istream_iterator<std::int64_t>(words), {}};
}

bool Checkpoints::is_good(std::int64_t step) {
  if (!known_good_.contains(step))
    known_good_[step] = !checkpoint_damage(numbered_path(prefix_, step), comm_);
  return known_good_[step];
}

}  // namespace ashlar::detail
