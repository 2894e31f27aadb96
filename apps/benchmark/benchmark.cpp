// Times Ashlar's forms of one heat step, its sums, files, planning and remeshing. scripts/benchmark.sh runs
// it.
#include <fcntl.h>
#include <unistd.h>

#include <ashlar/ashlar.hpp>
#include <filesystem>
#include <fstream>
#include <map>
#include <random>

#include "problem.hpp"

using namespace ashlar;

namespace benchmark {

KOKKOS_FORCEINLINE_FUNCTION double heat(double u, double x_sum, double y_sum, double z_sum) {
  const double twice = 2 * u;
  return u + multiply_add(wx, x_sum - twice, multiply_add(wy, y_sum - twice, wz * (z_sum - twice)));
}

KOKKOS_FORCEINLINE_FUNCTION double heat(const Array4<const double>& u, int i, int j, int k) {
  return heat(u(i, j, k), u(i - 1, j, k) + u(i + 1, j, k), u(i, j - 1, k) + u(i, j + 1, k),
              u(i, j, k - 1) + u(i, j, k + 1));
}

void set_weights(MultiFab& faces, int axis, int n) {
  ParallelFor(
      faces, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& w) {
        w(i, j, k) = face_weight(axis, i, j, k, n);
      });
}

// The cases. Each returns its rate.
class Contest {
 public:
  Contest(const Request& request, const Comm& comm)
      : request_(request),
        geom_(Box(0, request.n - 1), {0, 0, 0}, {1, 1, 1}, {true, true, true}),
        layout_(request.box > 0 ? BoxArray(geom_.domain(), request.box)
                                : BoxArray::for_ranks(geom_.domain(), comm.size()),
                comm),
        phi_(layout_, 1, 1) {}

  void start() {
    ParallelFor(
        phi_, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) { u(i, j, k) = initial(i, j, k); });
  }

  double check() const {
    return ParallelReduce(
        phi_, Sum{}, KOKKOS_LAMBDA(int i, int j, int k, const Array4<const double>& u) {
          return (u(i, j, k) - 1.5) * (u(i, j, k) - 1.5);
        });
  }

  // The faster of a plain loop and Kokkos's own copy, with no ghosts.
  double copy() {
    MultiFab a(layout_, 1, 0);
    MultiFab b(layout_, 1, 0);
    a.copy_from(phi_);
    double best = 0;
    for (const bool loop : {true, false}) {
      best =
          std::max(best, each_step([&] {
                     for (const MFIter& mfi : a.mfiter()) {
                       const auto from = flat(a, mfi);
                       const auto to = flat(b, mfi);
                       if (loop) {
                         Kokkos::parallel_for(to.size(), KOKKOS_LAMBDA(std::int64_t n) { to(n) = from(n); });
                       } else {
                         Kokkos::deep_copy(Kokkos::DefaultExecutionSpace(), to, from);
                       }
                     }
                     std::swap(a, b);
                   }));
    }
    return best;
  }

  double mdrange() {
    return two_fields([&](MultiFab& next) {
      for (const MFIter& mfi : phi_.mfiter()) {
        const auto u = phi_.const_array(mfi);
        const auto v = next.array(mfi);
        const IntVect lo = mfi.validbox().lo();
        const IntVect end = mfi.validbox().hi() + 1;
        Kokkos::parallel_for(
            Kokkos::MDRangePolicy<Kokkos::Rank<3>>({lo[0], lo[1], lo[2]}, {end[0], end[1], end[2]}),
            KOKKOS_LAMBDA(int i, int j, int k) { v(i, j, k) = heat(u, i, j, k); });
      }
    });
  }

  double mfiter() {
    return two_fields([&](MultiFab& next) {
      for (const MFIter& mfi : phi_.mfiter()) {
        const auto u = phi_.const_array(mfi);
        const auto v = next.array(mfi);
        ParallelFor(mfi.validbox(), KOKKOS_LAMBDA(int i, int j, int k) { v(i, j, k) = heat(u, i, j, k); });
      }
    });
  }

  double fused() {
    return two_fields([&](MultiFab& next) {
      ParallelFor(
          std::tie(next, phi_),
          KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& v, const Array4<const double>& u) {
            v(i, j, k) = heat(u, i, j, k);
          });
    });
  }

  double ghosts() {
    return each_step([&] { phi_.fill_boundary(geom_, {.faces_only = true}); });
  }

  double stencil(const Walls& walls, std::optional<int> steps_per_pass) {
    Stencil<1> stencil(phi_, walls, {.steps_per_pass = steps_per_pass});
    const auto step = KOKKOS_LAMBDA(const Stencil<1>::Point& u) {
      return heat(u(0, 0, 0), u(-1, 0, 0) + u(1, 0, 0), u(0, -1, 0) + u(0, 1, 0), u(0, 0, -1) + u(0, 0, 1));
    };
    return timed([&] { stencil.advance(request_.steps, step); });
  }
  double single() { return stencil(Walls(geom_), 1); }
  double blocked() { return stencil(Walls(geom_), std::nullopt); }
  double walls() {
    const Geometry closed(geom_.domain(), geom_.lo(), geom_.hi(), {false, false, false});
    return stencil(Walls(closed).set(Wall::dirichlet(1)), std::nullopt);
  }

  // The conductivity varies in space.
  double on_faces(std::optional<int> steps_per_pass) {
    using Heat = Stencil<1, 1, 0, 1>;
    Heat stencil(phi_, Walls(geom_), {.steps_per_pass = steps_per_pass});
    stencil.update_face_coefficients(
        [&](int axis, MultiFab& faces) { set_weights(faces, axis, request_.n); });
    const auto step = KOKKOS_LAMBDA(const Heat::Point& u) {
      double value = u(0, 0, 0);
      const auto add = [&](int axis, Side side, double beyond) {
        value = multiply_add(u.face_coefficient(axis, side), beyond - u(0, 0, 0), value);
      };
      add(0, Side::lo, u(-1, 0, 0));
      add(0, Side::hi, u(1, 0, 0));
      add(1, Side::lo, u(0, -1, 0));
      add(1, Side::hi, u(0, 1, 0));
      add(2, Side::lo, u(0, 0, -1));
      add(2, Side::hi, u(0, 0, 1));
      return value;
    };
    return timed([&] { stencil.advance(request_.steps, step); });
  }
  double varying_single() { return on_faces(1); }
  double varying_blocked() { return on_faces(std::nullopt); }

  // A vectorised sum in whatever order is fastest, over memory with no ghosts.
  double plain_sum() {
    MultiFab values(layout_, 1, 0);
    values.copy_from(phi_);
    return each_step([&] {
      for (const MFIter& mfi : values.mfiter()) {
        const auto v = flat(values, mfi);
        constexpr int run =
            std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace> ? 16 : 1;
        double total = 0;
        Kokkos::parallel_reduce(
            v.size() / run,
            KOKKOS_LAMBDA(std::int64_t n, double& sum) {
              double part = v(n * run);
              for (int m = 1; m < run; ++m) part += v(n * run + m);
              sum += part;
            },
            total);
      }
    });
  }

  double exact_sum() {
    return each_step([&] { phi_.sum(); });
  }

  // The worst case: neighbours' sizes are unrelated, over 600 decades.
  double wild_sum() {
    ParallelFor(
        phi_, KOKKOS_LAMBDA(int i, int j, int k, const Array4<double>& u) {
          const unsigned mixed = (i * 73856093U ^ j * 19349663U ^ k * 83492791U) * 2654435761U;
          u(i, j, k) *= Kokkos::exp2(static_cast<double>(mixed >> 8U & 2047U) * 0.97 - 990) *
                        (mixed >> 31U != 0 ? -1 : 1);
        });
    return exact_sum();
  }

  // These three write a new file in the working folder, and wait until it is on disk.
  double plotfile() {
    return each_file([&](const std::string& path) { write_plotfile(path, phi_, {"phi"}, geom_, 0, 0); });
  }

  double checkpoint() {
    return each_file(
        [&](const std::string& path) { write_checkpoint(path, {{phi_, {"phi"}}}, geom_, 0, 0); });
  }

  // As many bytes from host memory, each rank its share in one range.
  double plain_write() {
    const Comm& comm = layout_.comm();
    const std::vector<double> values(layout_.boxes().num_cells() / comm.size(), 1 / 3.0);
    const auto* bytes = reinterpret_cast<const char*>(values.data());
    const auto count = static_cast<off_t>(values.size() * sizeof(double));
    return each_file([&](const std::string& path) {
      const int file = open(path.c_str(), O_WRONLY | O_CREAT, 0666);
      ssize_t written = 1;
      for (off_t at = 0; at < count && written > 0; at += written)
        written = pwrite(file, bytes + at, count - at, comm.rank() * count + at);
      if (written <= 0 || fsync(file) != 0 || close(file) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write " + path);
    });
  }

 private:
  // The files are removed afterwards, so that freeing their blocks is not timed.
  double each_file(const std::function<void(const std::string&)>& write) const {
    Request one_file = request_;
    one_file.steps = 1;
    std::vector<std::string> paths;
    const double rate = median_rate(one_file, [&] {
      write(paths.emplace_back("ashlar_benchmark_" + std::to_string(paths.size()) + ".hdf"));
      layout_.comm().barrier();
    });
    for (const std::string& path : paths) {
      if (layout_.comm().rank() == 0) std::filesystem::remove(path);
    }
    return rate;
  }

  static Kokkos::View<double*, Kokkos::MemoryUnmanaged> flat(MultiFab& field, const MFIter& mfi) {
    return Kokkos::View<double*, Kokkos::MemoryUnmanaged>(field.array(mfi).data(), mfi.fabbox().num_points());
  }

  double timed(const std::function<void()>& steps) const {
    return median_rate(request_, [&] {
      steps();
      synchronize();
      layout_.comm().barrier();
    });
  }

  double each_step(const std::function<void()>& step) const {
    return timed([&] {
      for (int n = 0; n < request_.steps; ++n) step();
    });
  }

  double two_fields(const std::function<void(MultiFab&)>& kernel) {
    MultiFab next(layout_, 1, 1);
    return each_step([&] {
      phi_.fill_boundary(geom_, {.faces_only = true});
      kernel(next);
      std::swap(phi_, next);
    });
  }

  Request request_;
  Geometry geom_;
  Layout layout_;
  MultiFab phi_;
};

// What one rank of 32,768 does to lay out 262,144 boxes and plan its ghost exchange.
void plan() {
  const auto peak_megabytes = [] {
    // Unlike getrusage's, this peak does not start from the parent process's.
    std::ifstream status("/proc/self/status");
    double kibibytes = NAN;
    for (std::string word; status >> word;) {
      if (word == "VmHWM:") status >> kibibytes;
    }
    return kibibytes * 1024 / 1e6;
  };
  const double before = peak_megabytes();
  const auto start = std::chrono::steady_clock::now();
  const BoxArray boxes(Box(0, 2047), 32);
  const DistributionMapping owners(boxes, 32768);
  const auto copies = detail::plan_copy({boxes, owners}, {boxes, owners},
                                        {{}, 2048, {.owned = true}, {.ghosts = 1}, true}, 12345);
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
  std::printf("plan %.3f %.1f %zu\n", seconds.count(), peak_megabytes() - before, copies.receives.size());
}

// A round makes a new layout of 1,000 boxes of 16^3, in a random order and place, and two fields on it. It
// copies from the last round's field, fills the ghosts, and waits for the device.
void remesh(const Comm& comm) {
  constexpr int warm_up = 20;
  constexpr int rounds = 1000;
  const Geometry geom(Box(0, 175), {0, 0, 0}, {1, 1, 1}, {true, true, true});
  std::mt19937 random(1);
  const auto offset = [&] { return static_cast<int>(random() % 16); };
  MultiFab last(Layout(BoxArray(geom.domain(), 16), comm), 1, 1);
  last.set(1);
  std::vector<double> milliseconds;
  for (int round = -warm_up; round < rounds; ++round) {
    const BoxArray grid(shift(Box(0, 159), {offset(), offset(), offset()}), 16);
    std::vector<Box> boxes(grid.begin(), grid.end());
    std::shuffle(boxes.begin(), boxes.end(), random);
    const auto start = std::chrono::steady_clock::now();
    {
      const Layout layout(BoxArray(std::move(boxes)), comm);
      MultiFab state(layout, 1, 1);
      const MultiFab work(layout, 1, 0);
      state.copy_from(last);
      state.fill_boundary(geom);
      last = std::move(state);
    }
    synchronize();
    const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
    if (round >= 0) milliseconds.push_back(taken.count());
  }
  // Only the cells that every layout has covered keep their ones.
  if (last.sum() != std::pow(145, 3)) throw Error("remesh: values were lost or invented");
  std::sort(milliseconds.begin(), milliseconds.end());
  if (comm.rank() == 0)
    std::printf("remesh %.2f %.2f\n", milliseconds[rounds / 2], milliseconds[rounds * 99 / 100]);
}

void run_cases(Runtime& runtime) {
  const std::map<std::string, double (Contest::*)()> cases = {{"copy", &Contest::copy},
                                                              {"mdrange", &Contest::mdrange},
                                                              {"mfiter", &Contest::mfiter},
                                                              {"fused", &Contest::fused},
                                                              {"ghosts", &Contest::ghosts},
                                                              {"single", &Contest::single},
                                                              {"blocked", &Contest::blocked},
                                                              {"walls", &Contest::walls},
                                                              {"varying_single", &Contest::varying_single},
                                                              {"varying_blocked", &Contest::varying_blocked},
                                                              {"plain_sum", &Contest::plain_sum},
                                                              {"exact_sum", &Contest::exact_sum},
                                                              {"wild_sum", &Contest::wild_sum},
                                                              {"plotfile", &Contest::plotfile},
                                                              {"checkpoint", &Contest::checkpoint},
                                                              {"plain_write", &Contest::plain_write}};
  if (runtime.args().size() < 4) throw InputError("usage: benchmark N STEPS REPEATS CASE[:BOX] ...");
  const bool first = runtime.comm().rank() == 0;
  if (first) std::printf("machine %s\n", runtime.describe().c_str());
  for (const Request& request : parse(runtime.args())) {
    if (request.name == "plan") {
      if (first) plan();
      continue;
    }
    if (request.name == "remesh") {
      remesh(runtime.comm());
      continue;
    }
    if (!cases.contains(request.name)) throw InputError("there is no case named " + request.name);
    Contest contest(request, runtime.comm());
    contest.start();
    const double rate = (contest.*cases.at(request.name))();
    const double check = contest.check();
    if (first) report(request, rate, check);
  }
}

}  // namespace benchmark

int main(int argc, char** argv) { return run(argc, argv, benchmark::run_cases); }
