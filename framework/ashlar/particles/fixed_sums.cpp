#include "ashlar/particles/fixed_sums.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/particles/gpu_deposit.hpp"
#include "ashlar/particles/particle_loop.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* sums_label = "ashlar::deposit";

// Adds without atomics to a range of the sums that no other thread is using, and lists the other particles.
// The shares of a batch are worked out first, which vectorises.
template <ParticleShape Shape>
ASHLAR_DETAIL_FLATTEN void deposit_in_range(const DepositTask<Shape> task, int first, int end,
                                            std::int64_t first_sum, std::int64_t end_of_sums,
                                            std::vector<int>& others) {
  constexpr int batch = 64;
  constexpr int width = Shares<Shape>::width;
  constexpr int points = width * width * width;
  for_each_run(task.arrays.tags, first, end, batch, [&](int home, int start, int stop) {
    const CellMeasure measure = task.arrays.homes[home].measure;
    const SumBox box = task.boxes[home];
    prefetch_positions(task.arrays, start + 4 * batch, stop - start);
    prefetch_run(task.amounts, start + 4 * batch, stop - start);
    std::int64_t places[batch];
    std::int64_t terms[points][batch];
    const int count = stop - start;
    ASHLAR_DETAIL_INDEPENDENT
    for (int n = 0; n < count; ++n) {
      const Shares<Shape> shares(measure, task.nodal, box, task.arrays.position(start + n),
                                 task.amounts[start + n] * task.scale);
      places[n] = shares.first;
      ASHLAR_DETAIL_UNROLL
      for (int row = 0; row < width * width; ++row) {
        ASHLAR_DETAIL_UNROLL
        for (int a = 0; a < width; ++a) terms[row * width + a][n] = shares.term(a, row % width, row / width);
      }
    }
    const auto offset_of = [&](int m) {
      const IntVect point = IntVect(m % width, m / width % width, m / width / width) * measure.step;
      return point[2] * box.plane + point[1] * box.row + point[0];
    };
    for (int n = 0; n < count; ++n) {
      const std::int64_t place = places[n];
      if (place < first_sum || place + offset_of(points - 1) >= end_of_sums || measure.step[0] == 0)
          [[unlikely]] {
        others.push_back(start + n);
        continue;
      }
      __builtin_prefetch(task.sums.words + place + (n & 1) * offset_of(points - 1) + 16, 1, 2);
      ASHLAR_DETAIL_UNROLL
      for (int row = 0; row < points; row += width) {
        std::int64_t* const words = task.sums.words + place + offset_of(row);
        ASHLAR_DETAIL_UNROLL
        for (int a = 0; a < width; ++a) task.sums.add_alone(words + a, terms[row + a][n]);
      }
    }
  });
}

// The particles are nearly sorted. They are cut into two runs for each thread, and a run may use the sums
// from the middle of the run before to the middle of the next. The even runs go first, and then the odd ones.
template <ParticleShape Shape>
void deposit_on_threads(const DepositTask<Shape>& task, int size) {
  const int threads = state().threads;
  const int runs = threads == 1 ? 1 : 2 * threads;
  const auto start_of = [&](int run) { return start_of_share(0, size, run, runs); };
  std::vector<std::int64_t> middles = {0};
  for (int run = 0; run < runs; ++run) {
    std::array<std::int64_t, 9> samples{};
    for (int n = 0; n < std::ssize(samples); ++n) {
      const int particle = start_of_share(start_of(run), start_of(run + 1), 2 * n + 1, 2 * samples.size());
      samples[n] = task.shares_of(std::min(particle, size - 1)).first;
    }
    std::ranges::sort(samples);
    middles.push_back(samples[samples.size() / 2]);
  }
  std::ranges::sort(middles);
  middles.push_back(std::numeric_limits<std::int64_t>::max());

  std::vector<std::vector<int>> others(threads);
  for (int parity = 0; parity < runs / threads; ++parity) {
    launch_shares(sums_label, [&](int share) {
      const int run = 2 * share + parity;
      std::vector<int> own = std::move(others[share]);
      deposit_in_range(task, start_of(run), start_of(run + 1), middles[run], middles[run + 2], own);
      others[share] = std::move(own);
    });
  }
  launch_shares(sums_label, [&](int share) {
    for (const int n : others[share]) {
      const Shares<Shape> shares = task.shares_of(n);
      for_each_point(Box(0, Shares<Shape>::width - 1), [&](const IntVect& at) {
        const std::int64_t place = shares.place(at[0], at[1], at[2]);
        const std::int64_t term = shares.term(at[0], at[1], at[2]);
        task.sums.finish_adding(place, term, task.sums.start_adding(place, term));
      });
    }
  });
}

struct SplitSums {
  SumWords sums;
  const SumBox* boxes;
  const Array4<double>* limbs;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int local, const IntVect& index) const {
    constexpr int bits = FixedSums::limb_bits;
    const std::int64_t place = boxes[local].place(index[0], index[1], index[2]);
    const std::int64_t word = sums.words[place];
    limbs[local](index, 0) = static_cast<double>(word & ((std::int64_t{1} << bits) - 1));
    limbs[local](index, 1) =
        static_cast<double>((word >> bits) + sums.overflows[place] * (std::int64_t{1} << (64 - bits)));
  }
};

}  // namespace

FixedSums::FixedSums(const ParticleStore& store, IndexType type) : store_(store), type_(type) {
  std::vector<SumBox> boxes;
  std::int64_t points = 0;
  for (int home = 0; home < store.mesh.no_home(); ++home) {
    const Box box = grow(convert(store.mesh.homes()[home].box, type), store.mesh.geometry().reach(1));
    SumBox sums{0, box.size()[0], std::int64_t{box.size()[0]} * box.size()[1]};
    sums.origin = points - sums.place(box.lo()[0], box.lo()[1], box.lo()[2]);
    boxes.push_back(sums);
    points += box.num_points();
  }
  boxes_ = {boxes, sums_label};
  words_ = {static_cast<std::size_t>(points), sums_label, Memory::scratch};
  overflows_ = {static_cast<std::size_t>(points), sums_label, Memory::scratch};
  fill_values<std::int64_t>(words_.data(), points, 0);
  fill_values(overflows_.data(), points, 0);
}

template <ParticleShape Shape>
void FixedSums::add_with(const double* amounts, double scale) {
  const DepositTask<Shape> task{store_.arrays(), boxes_.data(), amounts,
                                scale,           type_.nodal(), {words_.data(), overflows_.data()}};
  if constexpr (has_gpu) {
    if (on_gpu()) return deposit_on_gpu(task, store_.columns.size(), sums_label);
  }
  deposit_on_threads(task, store_.columns.size());
}

void FixedSums::add(const double* amounts, double scale, ParticleShape shape) {
  if (store_.columns.size() == 0) return;
  if (shape == ParticleShape::nearest) return add_with<ParticleShape::nearest>(amounts, scale);
  if (shape == ParticleShape::linear) return add_with<ParticleShape::linear>(amounts, scale);
  add_with<ParticleShape::quadratic>(amounts, scale);
}

void FixedSums::copy_to(MultiFab& limbs, int level) const {
  const SplitSums kernel{{words_.data(), overflows_.data()},
                         boxes_.data() + store_.mesh.first_home(level),
                         storage(limbs).table()};
  for_each_cell(grown_table(storage(limbs), limbs.nghost()), ByRegion<SplitSums>{kernel}, sums_label, {});
  storage(limbs).checks().note_ghosts_written();
}

}  // namespace ashlar::detail
