#include "ashlar/check/access_check.hpp"

#ifdef _OPENMP
#include <omp.h>
#endif

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>

#include "ashlar/check/box_watch.hpp"
#include "ashlar/core/error.hpp"

namespace ashlar::detail {
namespace {

struct Trial {
  BoxWatch* watch;
  IntVect index;
  int comp;
  Ghost::State before;
  std::uint64_t old_bits;
};

struct CheckedLaunch {
  const std::string* label = nullptr;  // null between launches
  Coverage coverage;
  std::string fault;
  std::vector<Trial> trials;
  std::vector<BoxWatch*> written;
  std::mutex mutex;
};

CheckedLaunch running_launch;

// Kokkos's other host back ends do not say whether a kernel is running.
bool in_host_code() {
#ifdef KOKKOS_ENABLE_OPENMP
  return running_launch.label == nullptr && omp_get_level() == 0;
#else
  return false;
#endif
}

std::string culprit() {
  if (running_launch.label != nullptr) return "kernel " + *running_launch.label;
  return in_host_code() ? "host code" : "a kernel that Ashlar did not launch";
}

// The caller holds the mutex if it is in a kernel.
bool report_fault(const std::string& message) {
  if (in_host_code()) throw Error(message);
  if (running_launch.label == nullptr) {
    std::fprintf(stderr, "error: %s\n", message.c_str());
    std::_Exit(1);
  }
  if (running_launch.fault.empty()) running_launch.fault = message;
  return false;
}

template <class... Parts>
bool refuse_access(const Parts&... parts) {
  const std::lock_guard lock(running_launch.mutex);
  return running_launch.fault.empty() && report_fault(cat(culprit(), parts...));
}

constexpr const char* not_for_the_host =
    ", which on a GPU is out of its reach; use a kernel, a reduction or copy_to_host, or take the raw "
    "pointer, data()";

void note_writable(BoxWatch& watch) {
  const std::lock_guard lock(running_launch.mutex);
  if (!watch.written_in_launch.exchange(true)) running_launch.written.push_back(&watch);
}

bool check_ghost(BoxWatch& watch, int i, int j, int k, int n, bool writable) {
  const IntVect index(i, j, k);
  const auto& [box, layers] = running_launch.coverage;
  const bool is_foreign = running_launch.label == nullptr;
  if ((is_foreign ? !writable : !box && !layers) || watch.raw_pointer_taken) return true;
  Ghost& ghost = watch.ghost(index, n);
  if (is_foreign || ghost.state == Ghost::State::current ||
      (writable && ghost.state == Ghost::State::outdated)) {
    // A launch that visits a ghost, and can write it, is taken to do so.
    const bool visits = is_foreign || (box ? box->type() == watch.valid().type() && box->contains(index)
                                           : grow(watch.valid(), *layers).contains(index));
    if (writable && visits) {
      const std::lock_guard lock(running_launch.mutex);
      watch.note_filled(index, n, nullptr);
    } else {
      ghost.read_in.store(watch.sweep(), std::memory_order_relaxed);
      ghost.reader.store(running_launch.label, std::memory_order_relaxed);
    }
    return true;
  }
  const std::lock_guard lock(running_launch.mutex);
  const Ghost::State state = ghost.state;
  if (state == Ghost::State::current || state == Ghost::State::on_trial || watch.note_if_written(index, n))
    return true;
  if (!writable) {
    return running_launch.fault.empty() &&
           report_fault(ghost_fault(*running_launch.label, state, index, n, watch.valid()));
  }
  running_launch.trials.push_back({&watch, index, n, state, watch.plant_marker(index, n)});
  ghost.state = Ghost::State::on_trial;
  return true;
}

}  // namespace

void begin_checked_launch(const Label& label, const Coverage& coverage) {
  static std::set<std::string> labels;  // A ghost remembers who read it.
  running_launch.label = &*labels.insert(label.text()).first;
  running_launch.coverage = coverage;
}

void end_checked_launch(bool report) {
  for (const auto& [watch, index, comp, before, old_bits] : std::exchange(running_launch.trials, {})) {
    if (watch->take_marker(index, comp, old_bits)) {
      watch->ghost(index, comp).state = before;
      if (running_launch.fault.empty())
        report_fault(ghost_fault(*running_launch.label, before, index, comp, watch->valid()));
    } else {
      watch->note_filled(index, comp, nullptr);
    }
  }
  for (BoxWatch* watch : std::exchange(running_launch.written, {})) {
    watch->written_in_launch = false;
    watch->find_stale(/*mid_sweep=*/true);
  }
  running_launch.label = nullptr;
  running_launch.coverage = {};
  const std::string fault = std::exchange(running_launch.fault, {});
  if (report && !fault.empty()) throw Error(fault);
}

bool check_access(const Box& box, int ncomp, BoxWatch* watch, int i, int j, int k, int n, bool writable) {
  const IntVect index(i, j, k);
  if (!box.contains(index) || n < 0 || n >= ncomp) {
    return refuse_access(" used index ", IntVect(i, j, k), ", component ", n, ", outside its array of ", box,
                         " with ", ncomp, " component(s)");
  }
  if (watch == nullptr) return true;
  if (running_launch.label == nullptr && in_host_code()) {
    return refuse_access(" used index ", IntVect(i, j, k), " of device data on ", box, not_for_the_host);
  }
  if (!watch->has_ghosts()) return true;
  if (!watch->valid().contains(index)) return check_ghost(*watch, i, j, k, n, writable);
  if (writable && running_launch.coverage.box && !watch->written_in_launch.load(std::memory_order_relaxed))
    note_writable(*watch);
  return true;
}

bool check_element(std::size_t size, const BoxWatch* watch, std::int64_t index) {
  if (static_cast<std::size_t>(index) >= size) {
    return refuse_access(" used index ", index, ", outside its span of ", size, " element(s)");
  }
  return watch == nullptr || !in_host_code() ||
         refuse_access(" used element ", index, " of device data", not_for_the_host);
}

bool check_offset(int di, int dj, int dk, int n, int radius, int ncomp) {
  const auto within = [radius](int offset) { return offset >= -radius && offset <= radius; };
  return (within(di) && within(dj) && within(dk) && n >= 0 && n < ncomp) ||
         refuse_access(" used offset ", IntVect(di, dj, dk), ", component ", n,
                       ", outside its stencil of radius ", radius, " with ", ncomp, " component(s)");
}

bool check_face(int axis, int n, int ncomp) {
  return (axis >= 0 && axis < 3 && n >= 0 && n < ncomp) ||
         refuse_access(" used component ", n, " of a face across axis ", axis,
                       ", and its stencil has axes 0 to 2, with ", ncomp, " component(s) on faces");
}

bool check_reach(const IntVect& offset, int axis, int reach) {
  return Box(-reach, reach - IntVect::unit(axis)).contains(offset) ||
         refuse_access(" read the cell at ", offset, " from a face across ", axis_name(axis),
                       ", beyond its law's reach of ", reach);
}

bool check_attribute(const char* kind, int n, int count) {
  return (n >= 0 && n < count) ||
         refuse_access(" used ", kind, " attribute ", n, ", and its particles have ", count);
}

void note_raw_pointer(BoxWatch* watch) {
  if (watch != nullptr) watch->raw_pointer_taken = true;
}

BoxWatch* device_memory() {
  static BoxWatch no_ghosts;
  return &no_ghosts;
}

}  // namespace ashlar::detail
