#include "ashlar/driver/checkpoints.hpp"

#include <charconv>
#include <filesystem>

#include "ashlar/driver/defined_files.hpp"
#include "ashlar/driver/input_changes.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/io/draft.hpp"
#include "ashlar/io/file_content.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/real_path.hpp"
#include "ashlar/kernel/reduce_ops.hpp"

namespace ashlar::detail {
namespace {

bool may_be_a_checkpoint(const std::string& path) {
  try {
    const Content content = content_of(path);
    return content != Content::plotfile && content != Content::other;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

Checkpoints::Checkpoints(const Inputs& inputs, const Geometry& geom, Comm comm, Locks& locks, KeptFiles& kept)
    : inputs_(inputs),
      geom_(geom),
      comm_(std::move(comm)),
      locks_(locks),
      kept_(kept),
      restart_(inputs["restart"]),
      prefix_(inputs["checkpoint.prefix"].present() ? inputs["checkpoint.prefix"].text() : "chk"),
      cadence_(read_cadence(inputs, "checkpoint", inputs["checkpoint.prefix"], {})),
      turned_off_(!cadence_ &&
                  (inputs["checkpoint.every"].present() || inputs["checkpoint.interval"].present())) {
  if (const InputValue keep = inputs["checkpoint.keep"]; !keep.is("all")) {
    keep_ = keep.integer(1, Schedule::max_steps);
    if (!cadence_ && !turned_off_)
      warn(comm_, keep.place() + ": with no checkpoint.every or interval, none is written on the way");
  }
}

std::optional<CheckpointHeader> Checkpoints::restore(RunState& state) {
  list_files();
  if (!restart_.present()) {
    on_first_rank(comm_, [&] { require_no_files(); });
    return std::nullopt;
  }
  const bool is_named = !seeks_the_latest();
  const std::string named = restart_.text();
  try {
    const std::optional<std::string> path = is_named ? named : latest();
    if (!path) {
      say(comm_, cat("there is no ", prefix_, "_*.hdf to restart from, so the run starts afresh"));
      return std::nullopt;
    }
    if (const auto damage = is_named ? checkpoint_damage(named, comm_) : std::nullopt)
      throw InputError(*damage);
    old_notes_ = notes_of_checkpoint(*path, comm_);
    CheckpointHeader header = state.restore(*path, old_notes_);
    std::error_code absent;
    if (!std::filesystem::equivalent(*path, numbered_path(prefix_, header.step), absent))
      foreign_through_ = header.step;
    foreign_through_ = comm_.all_reduce(foreign_through_, Max{});
    compare_with(*path, header);
    return header;
  } catch (const InputError& error) {
    restart_.fail(error.what());
  }
}

void Checkpoints::require_no_files() const {
  if (files_.empty()) return;
  for (const std::int64_t step : {files_.rbegin()->first, files_.begin()->first}) {
    const Content content = content_of(numbered_path(real_prefix(prefix_), step));
    if (content != Content::plotfile && content != Content::other) continue;
    throw InputError(cat(numbered_path(prefix_, step), " is ", describe(content),
                         ", and checkpoints take such names; give another checkpoint.prefix"));
  }
  throw InputError(
      cat(numbered_path(prefix_, files_.rbegin()->first),
          " is a checkpoint of an earlier run; go on with restart=latest, or start afresh with "
          "another checkpoint.prefix or after removing ",
          prefix_,
          "_*.hdf, which replaces the plots and history unless plot.prefix and history.file change too"));
}

void Checkpoints::compare_with(const std::string& path, const CheckpointHeader& header) {
  const InputChanges changes =
      compare_inputs(header.inputs, inputs_, changed_files(old_notes_.defined_files, file_checksums()));
  const std::string& app = old_notes_.app;
  if (app.empty() || app_.empty() ? changes.are_another_apps : app != app_) {
    throw InputError(cat(path, " is a checkpoint of another app", app.empty() ? "" : ", " + app,
                         "; start afresh with another checkpoint.prefix"));
  }
  say(comm_, cat("restarting from ", path, " at step ", header.step, ", time ", header.time));
  if (!changes.keys.empty()) say(comm_, "inputs that differ from the checkpoint's:" + changes.keys);
  answer_has_changed_ = !changes.keys_of_the_answer.empty();
  other_inputs_ =
      answer_has_changed_ ? cat(header.step, changes.keys_of_the_answer) : old_notes_.other_inputs;
  if (other_inputs_.empty()) return;
  std::int64_t last = 0;
  const char* const keys =
      std::from_chars(other_inputs_.data(), other_inputs_.data() + other_inputs_.size(), last).ptr;
  foreign_through_ = std::max(foreign_through_, last);
  warn(comm_, cat(path, " is not the result of these inputs: ",
                  answer_has_changed_ ? "" : cat("up to step ", last, ' '), "it was computed with another",
                  keys, "; to run them from step 0, use restart=latest with a new checkpoint.prefix"));
}

const std::string& Checkpoints::file_checksums() {
  if (!file_checksums_) file_checksums_ = checksums_of_files(inputs_, comm_);
  return *file_checksums_;
}

std::optional<std::string> Checkpoints::latest() {
  for (auto file = files_.rbegin(); file != files_.rend(); ++file) {
    std::string path = numbered_path(prefix_, file->first);
    const std::optional<std::string> damage = checkpoint_damage(path, comm_);
    file->second = !damage;
    if (!damage) return path;
    warn(comm_, *damage + "; passing over it");
  }
  if (files_.empty()) return std::nullopt;
  throw InputError(
      cat("all ", files_.size(), " checkpoint(s) ", prefix_,
          "_*.hdf are damaged; to start afresh, move them away or give another checkpoint.prefix"));
}

void Checkpoints::check(std::int64_t step) {
  // A run that plans no checkpoints may replay old steps, or start in a folder that it cannot write.
  if (!are_planned()) {
    is_replay_ = files_.upper_bound(step) != files_.end();
    if (is_replay_) say(comm_, "this replays steps before " + numbered_path(prefix_, files_.rbegin()->first));
    return;
  }
  for (auto later = files_.upper_bound(step); later != files_.end(); ++later) {
    if (!is_good(later->first)) continue;
    restart_.fail(cat(
        "going on from step ", step, " would overwrite or mix with ", numbered_path(prefix_, later->first),
        ", which is good; use restart=latest or another checkpoint.prefix, or remove the later ones"));
  }
  on_first_rank(comm_, [&] { require_writable(numbered_path(prefix_, step + 1)); });
  file_checksums();  // Now, since the files may change while the run goes on.
}

std::string Checkpoints::restart_hint(std::int64_t step) const {
  const std::string path = numbered_path(prefix_, step);
  return is_set_apart_ ? cat("restart=", path, " goes on from there") : "restart=latest goes on from " + path;
}

void Checkpoints::start() const {
  // Any other run may share its folder with one that is writing checkpoints.
  if (are_planned()) on_first_rank(comm_, [&] { remove_drafts(prefix_); });
}

void Checkpoints::write(const RunState& state, const Moment& now, const TimeBase& base,
                        CheckpointNotes notes) {
  if (!are_planned()) claim_a_prefix(now.step);
  const std::string path = numbered_path(prefix_, now.step);
  if (files_.contains(now.step)) {
    if (is_there(now.step) && is_good(now.step)) return;
    on_first_rank(comm_, [&] {
      if (content_of(path) != Content::nothing)
        warn(comm_, cat("the old ", path, " is kept as ", kept_.move(path)));
    });
  }
  notes.app = app_;
  notes.other_inputs = other_inputs_;
  try {
    notes.defined_files = file_checksums();
  } catch (const InputError& error) {  // It is no reason to lose the state.
    warn(comm_, cat(error.what(), "; a restart from ", path, " will not notice a file that has changed"));
  }
  state.save(path, {{geom_, now.time, now.step, {}, inputs_.resolved()}, base}, std::move(notes));
  files_[now.step] = true;
  if (keep_) remove_old(now.step);
}

// The run holds no lock, so by now another may be using the prefix, or have used it.
void Checkpoints::claim_a_prefix(std::int64_t step) {
  std::string prefix = prefix_;
  on_first_rank(comm_, [&] {
    make_folders_for(numbered_path(prefix_, step));
    bool is_ours = !is_replay_ && locks_.take(lock_for_prefix(prefix));
    for (const std::int64_t found : steps_on_disk(prefix)) is_ours = is_ours && files_.contains(found);
    for (int n = 1; !is_ours; ++n) {
      prefix = cat(prefix_, is_replay_ ? "_replay" : "_stopped", n > 1 ? cat(n) : "");
      is_ours = locks_.take(lock_for_prefix(prefix)) && !std::filesystem::exists(numbered_path(prefix, step));
    }
    remove_drafts(prefix);
  });
  prefix = broadcast(comm_, prefix, 0);
  is_set_apart_ = std::exchange(prefix_, prefix) != prefix;
  if (is_set_apart_) files_.clear();
}

void Checkpoints::remove_old(std::int64_t newest) {
  std::vector<std::int64_t> older;
  for (auto file = files_.upper_bound(foreign_through_); file != files_.end() && file->first < newest; ++file)
    older.push_back(file->first);
  if (std::ssize(older) < *keep_) return;
  for (std::int64_t kept = 1; kept < *keep_ && !older.empty(); older.pop_back()) {
    try {
      if (is_there(older.back()) && is_good(older.back())) ++kept;
    } catch (const Error&) {
      continue;  // A file that this run cannot read does not count, and is no reason to stop.
    }
  }
  on_first_rank(comm_, [&] {
    for (const std::int64_t step : older) {
      const std::string path = numbered_path(prefix_, step);
      if (files_[step].value_or(false) || may_be_a_checkpoint(path)) std::filesystem::remove(path);
    }
  });
  for (const std::int64_t step : older) files_.erase(step);
}

void Checkpoints::list_files() {
  std::string list;
  on_first_rank(comm_, [&] {
    for (const std::int64_t step : steps_on_disk(prefix_)) list += cat(step, ' ');
  });
  std::istringstream words(broadcast(comm_, list, 0));
  words.imbue(std::locale::classic());
  for (std::int64_t step = 0; words >> step;) files_[step] = std::nullopt;
}

bool Checkpoints::is_there(std::int64_t step) const {
  std::error_code absent;
  return comm_.all_reduce(comm_.rank() == 0 && std::filesystem::exists(numbered_path(prefix_, step), absent),
                          std::logical_or());
}

bool Checkpoints::is_good(std::int64_t step) {
  std::optional<bool>& good = files_[step];
  if (!good) good = !checkpoint_damage(numbered_path(prefix_, step), comm_);
  return *good;
}

}  // namespace ashlar::detail
