// An app's command line.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iomanip>

#include "ashlar/core/version.hpp"
#include "ashlar/driver/boundary_section.hpp"
#include "ashlar/driver/defined_files.hpp"
#include "ashlar/driver/progress.hpp"
#include "ashlar/driver/time_loop.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/runtime/run.hpp"
#include "ashlar/runtime/signals.hpp"

namespace ashlar {
namespace {

using detail::cat;

bool declares(const AppInfo& app, const std::string& name) {
  return std::ranges::count(app.keys, name, &InputKey::name) > 0;
}

std::vector<InputKey> all_keys(const AppInfo& app, const AppOptions& options) {
  std::vector<InputKey> keys = app.keys;
  for (InputKey& key : Driver::keys()) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::optional<bool> periodic = options.periodic[axis];
      if (!periodic || key.name != detail::boundary_key(axis)) continue;
      key.help = *periodic ? "always periodic in this app"
                           : "never periodic in this app, which may set these walls itself";
      if (!*periodic) key.fallback.clear();
    }
    if (!declares(app, key.name)) keys.push_back(std::move(key));
  }
  return detail::keys_in_force(std::move(keys));
}

std::string usage(const AppInfo& app) {
  return cat("usage: ", app.name, " FILE.yaml [section.key=value ...] [--check]");
}

std::string help(const AppInfo& app, const std::vector<InputKey>& keys) {
  std::string text = cat(usage(app), "\n\n", app.summary, "\n\n",
                         "  --check    check the inputs and set up, then stop without writing or stepping\n"
                         "  --help     show this\n"
                         "  --version  show the version\n\n"
                         "Keys, with their defaults:\n");
  for (const InputKey& key : keys) {
    text += cat("  ", std::left, std::setw(19), key.name, ' ', std::setw(9),
                key.fallback.empty() ? "-" : key.fallback, ' ', key.help, '\n');
  }
  return text;
}

Inputs load(const Comm& comm, std::vector<InputKey> keys, std::vector<std::string> words) {
  const std::string path = words.front();
  words.erase(words.begin());
  std::string bytes;
  detail::on_first_rank(comm, [&] { bytes = detail::read_input_file(path); });
  return {std::move(keys), path, detail::broadcast(comm, bytes, 0), words};
}

void describe_grid(const Driver& driver) {
  const Layout& layout = driver.layout();
  const Comm& comm = layout.comm();
  const IntVect cells = driver.geometry().domain().size();
  driver.say(cat("cells=", cells[0], 'x', cells[1], 'x', cells[2], " boxes=", layout.boxes().size()));
  driver.say(detail::describe_walls(driver.inputs(), driver.geometry()));
  if (const std::string arrays = detail::describe_arrays(driver.inputs()); !arrays.empty())
    driver.say(arrays);

  const bool on_cpu = driver.runtime().place() == Place::cpu;
  std::int64_t own = 0;
  for (const int box : layout.local_boxes()) own += layout.boxes()[box].num_points();
  const int cpu_ranks = comm.all_reduce(on_cpu ? 1 : 0, Sum{});
  const std::int64_t cpu_cells = comm.all_reduce(on_cpu ? own : 0, Sum{});
  const int idle_ranks = comm.all_reduce(own == 0 ? 1 : 0, Sum{});
  if (cpu_ranks > 0 && cpu_ranks < comm.size()) {
    const double share = static_cast<double>(cpu_cells) / static_cast<double>(layout.boxes().num_cells());
    driver.say(cat("cpu_ranks=", cpu_ranks, " cpu_percent=", std::round(1e4 * share) / 100));
  }
  const bool is_on_gpu_by_default = !on_cpu && driver.inputs()["run.place"].is("auto");
  const char* const hint = is_on_gpu_by_default ? "; see run.place and run.cpu_percent" : "";
  if (idle_ranks > 0) detail::warn(comm, cat(idle_ranks, " of the ranks have no box", hint));
}

}  // namespace

int run_app(int argc, char** argv, const AppInfo& app, const std::function<void(Driver&)>& body,
            const AppOptions& options) {
  // Starting MPI can take a while, and some MPIs then put a handler of their own in place.
  detail::hold_stop_signal();
  return run(argc, argv, [&](Runtime& runtime) {
    detail::catch_stop_signal();
    std::vector<InputKey> keys = all_keys(app, options);
    const std::string title = cat(app.name, " (Ashlar ", ashlar_version, ")");
    bool check_only = false;
    std::vector<std::string> words;
    for (const std::string& word : runtime.args()) {
      if (word == "--help" || word == "-h" || word == "--version") {
        if (runtime.comm().rank() == 0)
          std::fputs((word == "--version" ? title + '\n' : help(app, keys)).c_str(), stdout);
        return;
      }
      if (word == "--check") {
        check_only = true;
      } else if (word.starts_with('-')) {
        throw InputError(cat("unknown option ", word, '\n', usage(app)));
      } else {
        words.push_back(word);
      }
    }
    if (words.empty()) throw InputError(cat("no input file was named; --help lists the keys\n", usage(app)));

    Driver driver(runtime, load(runtime.comm(), std::move(keys), std::move(words)), check_only, options);
    detail::Access::data(driver)->set_app(app.name);
    if (!declares(app, "time.method")) driver.inputs()["time.method"].choice({"explicit"});
    driver.say(cat(title, ' ', runtime.describe()));
    describe_grid(driver);
    body(driver);
    if (driver.max_level() > 0 && !detail::Access::data(driver)->has_begun())
      driver.warn("this app has a loop of its own, and the Driver has refined nothing");
  });
}

}  // namespace ashlar
