// LevelStepper's members that make and remake its levels.
#include <chrono>

#include "ashlar/amr/level_stepper.hpp"
#include "ashlar/runtime/timing.hpp"

namespace ashlar::detail {

// Errors cross ranks as text, so that is all there is to know one by.
void LevelStepper::minding_memory(double time, const std::function<void()>& work) const {
  try {
    work();
  } catch (const InputError&) {
    throw;
  } catch (const Error& error) {
    if (std::string_view(error.what()).find("memory: ") == std::string_view::npos) throw;
    const int finest = mesh_.num_levels() - 1;
    throw Error(cat("in the regrid at time ", time, ", level ", finest, " grew to ",
                    mesh_.layout(finest).boxes().num_cells(), " cells: ", error.what(),
                    "; refine less, or use more ranks or nodes. Any checkpoints are as they were"));
  }
}

void LevelStepper::release_memory() {
  for (int level = 0; level < num_levels(); ++level) release(level);
}

void LevelStepper::drop_levels_from(int level) {
  while (num_levels() > level) {
    release(num_levels() - 1);
    finer_.pop_back();
  }
}

void LevelStepper::add_empty_levels() {
  for (int level = num_levels(); level < mesh_.num_levels(); ++level) {
    succeed_together(base_.layout().comm(),
                     [&] { finer_.push_back(level_field(mesh_.layout(level), base_)); });
    finer_.back().set(0);
    clocks_[level] = {time_of(0)};
  }
}

bool LevelStepper::choose_levels(int base, bool only_adds) {
  const auto tag = [&](int level, FabArray<int>& tags) {
    naming_level(level, [&] {
      fill_state(level);
      setting_.refinement.tag(tags, {state(level), mesh_.geometry(level), level}, time_of(level));
    });
  };
  return mesh_.regrid(base, tag, only_adds);
}

// Each round can add a level, and the means of that can tag more cells below it.
void LevelStepper::start() {
  minding_memory(0, [&] {
    for (int round = 0; round <= setting_.mesh.max_level + 1 && choose_levels(0); ++round) {
      drop_levels_from(1);
      add_empty_levels();
      for (int level = 1; level < num_levels(); ++level)
        naming_level(level, [&] { setting_.refinement.initial(state(level), mesh_.geometry(level)); });
      average_down_from(num_levels() - 1);
    }
    for (int level = 0; level < num_levels(); ++level)
      succeed_together(base_.layout().comm(), [&] { make_room(level); });
  });
}

void LevelStepper::take_boxes(const std::vector<BoxArray>& finer) {
  for (int level = 1; level <= std::ssize(finer) && level == mesh_.num_levels(); ++level)
    mesh_.set_cells(level, finer[level - 1]);
  add_empty_levels();
}

void LevelStepper::resume(double time, bool rebuilds) {
  for (Clock& clock : clocks_) clock = {time};
  if (setting_.keeps_saved_mesh) return;
  for (int round = 0; rebuilds && round < std::max(setting_.mesh.max_level, 1); ++round) rebuilds = regrid(0);
  seconds_in_regrids_ = 0;
}

bool LevelStepper::regrid(int base, bool only_adds) {
  // A law's next step uses these ghosts again, so they do not count towards the regrid's time.
  for (int level = base; level < std::min(num_levels(), setting_.mesh.max_level); ++level)
    naming_level(level, [&] { fill_state(level); });
  synchronize();
  const auto began = std::chrono::steady_clock::now();
  bool changes = false;
  minding_memory(time_of(base), [&] {
    changes = choose_levels(base, only_adds);
    if (changes) move_to_mesh(base);
  });
  seconds_in_regrids_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
  return changes;
}

void LevelStepper::rebalance() {
  if (!mesh_.rebalance()) return;
  const Comm& comm = base_.layout().comm();
  release_memory();
  for (int level = 1; level < num_levels(); ++level) {
    if (state(level).layout() == mesh_.layout(level)) continue;
    std::optional<MultiFab> moved;
    succeed_together(comm, [&] { moved = level_field(mesh_.layout(level), base_); });
    moved->set(0);
    moved->copy_from(state(level));
    state(level) = std::move(*moved);
    note_change(level);
  }
  for (int level = 0; level < num_levels(); ++level) succeed_together(comm, [&] { make_room(level); });
}

void LevelStepper::move_to_mesh(int base) {
  const auto is_kept = [&](int level) {
    return level < num_levels() && level < mesh_.num_levels() && state(level).layout() == mesh_.layout(level);
  };
  const BoxArray none{std::vector<Box>()};
  for (int level = num_levels() - 1; level > base; --level) {
    if (is_kept(level)) continue;
    naming_level(level,
                 [&] { leave(level, level < mesh_.num_levels() ? mesh_.layout(level).boxes() : none); });
  }
  drop_levels_from(mesh_.num_levels());
  for (int level = base + 1; level < mesh_.num_levels(); ++level) {
    if (!is_kept(level)) remake(level);
  }
  for (int level = base + 1; level < num_levels(); ++level) plan(level);
  synchronize();
}

// The working fields go first, so the old and new states together take no more room than a step does.
void LevelStepper::remake(int level) {
  const bool is_new = level == num_levels();
  const double time = time_of(level - 1);
  const BoxArray last = is_new ? BoxArray(std::vector<Box>()) : state(level).layout().boxes();
  if (!is_new) release(level);
  MultiFab field = below(level, time).remade(mesh_.layout(level), is_new ? nullptr : &state(level));
  if (is_new) {
    finer_.push_back(std::move(field));
  } else {
    state(level) = std::move(field);
  }
  clocks_[level] = {time};
  note_change(level);
  succeed_together(base_.layout().comm(), [&] { make_room(level); });
  naming_level(level, [&] { settle(level, last); });
}

}  // namespace ashlar::detail
