#include "ashlar/driver/plots.hpp"

#include <filesystem>

#include "ashlar/io/draft.hpp"
#include "ashlar/io/file_content.hpp"
#include "ashlar/io/numbered_files.hpp"
#include "ashlar/io/plot_checksum.hpp"
#include "ashlar/io/real_path.hpp"

namespace ashlar::detail {

void Plots::check(const Start& start, std::int64_t last_step) {
  const bool last_was_replaced = has_been_replaced(start);
  on_first_rank(comm_, [&] {
    const std::string first = numbered_path(prefix(), std::max<std::int64_t>(start.step, 0));
    require_writable(first);
    const auto refuse = [](const std::string& path, const std::string& what) {
      throw InputError(
          cat(path, " is ", what, ", and the plots would replace it; move it, or give another plot.prefix"));
    };
    const bool is_new = start.kind == Start::Kind::new_run;
    if (!is_series_or_absent(prefix())) refuse(series_path(prefix()), "not a series of plots");
    read_old_series(start, last_was_replaced);

    const std::string real = real_prefix(prefix());
    const std::int64_t first_step = list_.plots().empty() ? start.step : start.step + 1;
    for (const std::int64_t step : steps_on_disk(prefix())) {
      if ((step < first_step && !later_times_.contains(step)) || (is_new && step > last_step)) continue;
      const Content content = content_of(numbered_path(real, step));
      if (content == Content::checkpoint || content == Content::other) {
        if (step <= last_step) refuse(numbered_path(prefix(), step), describe(content));
      } else if (!is_new && content != Content::nothing) {
        later_files_.insert(step);
      } else if (content == Content::damaged) {
        damaged_files_.insert(step);
      }
    }
    if (!later_files_.empty()) require_writable(first + draft_suffix);
  });
}

std::string Plots::identity_of(std::int64_t step) const {
  const std::optional<std::uint64_t> checksum = plot_checksum(numbered_path(prefix(), step), comm_);
  return checksum ? cat(step, ' ', *checksum) : cat(step);
}

std::optional<std::string> Plots::last_plot() {
  if (last_step_ && !last_plot_) last_plot_ = identity_of(*last_step_);
  return last_plot_;
}

// A plot that has been removed, to make room perhaps, says nothing either way.
bool Plots::has_been_replaced(const Start& start) const {
  const auto has_checksum = [](const std::string& identity) { return identity.find(' ') != identity.npos; };
  if (!has_checksum(start.last_plot)) return false;
  const std::string found = identity_of(start.step_of(start.last_plot));
  return has_checksum(found) && found != start.last_plot;
}

void Plots::read_old_series(const Start& start, bool last_was_replaced) {
  try {
    const auto [plots, has_others] = read_series(prefix());
    series_is_odd_ = has_others;
    if (start.kind == Start::Kind::new_run) return;
    std::int64_t own_through = start.step_of(start.last_plot);
    list_.resume(plots, own_through);
    is_another_runs_ = !start.last_plot.empty() && !list_.plots().empty() &&
                       (last_was_replaced || list_.plots().back().step != own_through);
    if (is_another_runs_) {
      own_through = -1;
      list_.resume(plots, own_through);
    }
    for (const auto& [step, time] : plots) {
      if (step > own_through) later_times_[step] = time;
    }
  } catch (const InputError&) {
    if (start.kind == Start::Kind::restart) throw;
    series_is_odd_ = true;
  }
}

bool Plots::start() {
  on_first_rank(comm_, [&] { remove_drafts(prefix()); });
  set_aside(-1);
  return anywhere(!list_.plots().empty());
}

void Plots::write(const Moment& now) {
  const std::string path = numbered_path(prefix(), now.step);
  on_first_rank(comm_, [&] {
    if (damaged_files_.erase(now.step) > 0)
      warn(comm_, cat(path, " does not open, so it is kept as ", kept_.move(path)));
  });
  const bool has_old_file = anywhere(later_files_.contains(now.step) && std::filesystem::exists(path));
  const std::string written = has_old_file ? path + draft_suffix : path;
  write_(written, now, options_);
  const auto old_checksum = has_old_file ? plot_checksum(path, comm_) : std::nullopt;
  const bool repeats_the_file = old_checksum && old_checksum == plot_checksum(written, comm_);
  on_first_rank(comm_, [&] {
    if (!has_old_file) later_files_.erase(now.step);
    const auto next = later_times_.begin();
    const bool skips_one = next != later_times_.end() && next->first < now.step;
    const bool repeats_the_list =
        next == later_times_.end() || (next->first == now.step && next->second == now.time);
    if (skips_one || !(has_old_file ? repeats_the_file : repeats_the_list)) keep_old_files();
    later_times_.erase(now.step);
    later_files_.erase(now.step);
    if (!has_old_file) return;
    std::filesystem::rename(written, path);
    sync_file(path);
  });
  list_.add({now.step, now.time});
  last_step_ = now.step;
  last_plot_.reset();
  if (!anywhere(has_later_plots())) list_.save(comm_);
}

void Plots::set_aside(std::int64_t step) {
  if (!anywhere(series_is_odd_ || (!later_times_.empty() && later_times_.begin()->first <= step))) return;
  on_first_rank(comm_, [&] { keep_old_files(); });
  list_.save(comm_);
}

void Plots::keep_old_files() {
  const std::string series = series_path(prefix());
  const std::string folder = std::filesystem::path(kept_.place_for(series)).parent_path();
  if (later_times_.empty() && later_files_.empty() && series_is_odd_) {
    warn(comm_, cat(series, " is broken or lists other files, so it is kept in ", folder));
  } else {
    const std::string why =
        std::exchange(is_another_runs_, false)
            ? cat("the plots ", prefix(), "_*.hdf do not lead up to the checkpoint, and may be another run's")
            : cat("this run does not repeat all of the plots ", prefix(), "_*.hdf");
    warn(comm_, cat(why, ", so the old ones and their series are kept in ", folder));
  }
  if (std::filesystem::exists(series)) kept_.copy(series);
  for (const std::int64_t step : later_files_) {
    if (const std::string path = numbered_path(prefix(), step); std::filesystem::exists(path))
      kept_.move(path);
  }
  // The earlier plots stay where they are. Hard links, where there are such, let the kept series open too.
  for (const ListedPlot& plot : list_.plots()) kept_.link(numbered_path(prefix(), plot.step));
  later_times_.clear();
  later_files_.clear();
  series_is_odd_ = false;
}

}  // namespace ashlar::detail
