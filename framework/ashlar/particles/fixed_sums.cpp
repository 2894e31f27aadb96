#include "ashlar/particles/fixed_sums.hpp"

#include "ashlar/field/fused.hpp"
#include "ashlar/particles/particle_loop.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* sums_label = "ashlar::deposit";

struct SumWords {
  std::int64_t* words;
  int* overflows;

  void add_alone(std::int64_t* word, std::int64_t term) const {
    if (__builtin_add_overflow(*word, term, word)) [[unlikely]]
      overflows[word - words] += term > 0 ? 1 : -1;
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t start_adding(std::int64_t place, std::int64_t term) const {
    if (term == 0) return 0;
    return static_cast<std::int64_t>(Kokkos::atomic_fetch_add(reinterpret_cast<std::uint64_t*>(words + place),
                                                              static_cast<std::uint64_t>(term)));
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish_adding(std::int64_t place, std::int64_t term,
                                                 std::int64_t old) const {
    const auto sum =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(old) + static_cast<std::uint64_t>(term));
    if (((old ^ sum) & (term ^ sum)) < 0) Kokkos::atomic_add(overflows + place, term > 0 ? 1 : -1);
  }
};

// One particle's shares of its amount.
template <ParticleShape Shape>
struct Shares {
  static constexpr int width = AxisShape<Shape>::width;

  AxisShape<Shape> x, y, z;
  double amount;
  std::int64_t first;  // of the sums
  std::int64_t row;
  std::int64_t plane;

  KOKKOS_FORCEINLINE_FUNCTION Shares(const CellMeasure& measure, const IntVect& nodal, const SumBox& box,
                                     const RealVect& position, double scaled_amount)
      : x(measure, nodal, 0, position[0]),
        y(measure, nodal, 1, position[1]),
        z(measure, nodal, 2, position[2]),
        amount(scaled_amount),
        first(box.place(x.first, y.first, z.first)),
        row(box.row * y.step),
        plane(box.plane * z.step) {}

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t place(int a, int b, int c) const {
    return first + c * plane + b * row + std::int64_t{a} * x.step;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t term(int a, int b, int c) const {
    return static_cast<std::int64_t>(amount * z.weight(c) * y.weight(b) * x.weight(a));
  }

  // Those of the points that are `a` along x. All the additions are under way before any is checked, so that
  // a GPU waits for them together.
  KOKKOS_FORCEINLINE_FUNCTION void add_atomically(const SumWords& sums, int a) const {
    std::int64_t old[width * width];
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < width * width; ++m)
      old[m] = sums.start_adding(place(a, m % width, m / width), term(a, m % width, m / width));
    ASHLAR_DETAIL_UNROLL
    for (int m = 0; m < width * width; ++m)
      sums.finish_adding(place(a, m % width, m / width), term(a, m % width, m / width), old[m]);
  }
};

template <ParticleShape Shape>
struct DepositKernel {
  ParticleArrays arrays;
  const SumBox* boxes;
  const double* amounts;
  double scale;
  IntVect nodal;
  SumWords sums;

  KOKKOS_FORCEINLINE_FUNCTION Shares<Shape> shares_of(int n) const {
    const int home = tag::owner(arrays.tags[n]);
    return {arrays.homes[home].measure, nodal, boxes[home], arrays.position(n), amounts[n] * scale};
  }

  // A particle has a thread for each of its points along x. Those are neighbours in memory, and a GPU adds to
  // them in one transaction.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t thread) const {
    constexpr unsigned width = Shares<Shape>::width;
    const auto bits = static_cast<std::uint64_t>(thread);
    shares_of(static_cast<int>(bits / width)).add_atomically(sums, static_cast<int>(bits % width));
  }
};

// Adds without atomics to a range of the sums that no other thread is using, and lists the other particles.
// The shares of a batch are worked out first, which vectorises.
template <ParticleShape Shape>
ASHLAR_DETAIL_FLATTEN void deposit_in_range(const DepositKernel<Shape> kernel, int first, int end,
                                            std::int64_t first_sum, std::int64_t end_of_sums,
                                            std::vector<int>& others) {
  constexpr int batch = 64;
  constexpr int width = Shares<Shape>::width;
  constexpr int points = width * width * width;
  for_each_run(kernel.arrays.tags, first, end, batch, [&](int home, int start, int stop) {
    const CellMeasure measure = kernel.arrays.homes[home].measure;
    const SumBox box = kernel.boxes[home];
    prefetch_positions(kernel.arrays, start + 4 * batch, stop - start);
    prefetch_run(kernel.amounts, start + 4 * batch, stop - start);
    std::int64_t places[batch];
    std::int64_t terms[points][batch];
    const int count = stop - start;
    ASHLAR_DETAIL_INDEPENDENT
    for (int n = 0; n < count; ++n) {
      const Shares<Shape> shares(measure, kernel.nodal, box, kernel.arrays.position(start + n),
                                 kernel.amounts[start + n] * kernel.scale);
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
      __builtin_prefetch(kernel.sums.words + place + (n & 1) * offset_of(points - 1) + 16, 1, 2);
      ASHLAR_DETAIL_UNROLL
      for (int row = 0; row < points; row += width) {
        std::int64_t* const words = kernel.sums.words + place + offset_of(row);
        ASHLAR_DETAIL_UNROLL
        for (int a = 0; a < width; ++a) kernel.sums.add_alone(words + a, terms[row + a][n]);
      }
    }
  });
}

// The particles are nearly sorted. They are cut into two runs for each thread, and a run may use the sums
// from the middle of the run before to the middle of the next. The even runs go first, and then the odd ones.
template <ParticleShape Shape>
void deposit_on_threads(const DepositKernel<Shape>& kernel, int size) {
  const int threads = state().threads;
  const int runs = threads == 1 ? 1 : 2 * threads;
  const auto start_of = [&](int run) { return start_of_share(0, size, run, runs); };
  std::vector<std::int64_t> middles = {0};
  for (int run = 0; run < runs; ++run) {
    std::array<std::int64_t, 9> samples{};
    for (int n = 0; n < std::ssize(samples); ++n) {
      const int particle = start_of_share(start_of(run), start_of(run + 1), 2 * n + 1, 2 * samples.size());
      samples[n] = kernel.shares_of(std::min(particle, size - 1)).first;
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
      deposit_in_range(kernel, start_of(run), start_of(run + 1), middles[run], middles[run + 2], own);
      others[share] = std::move(own);
    });
  }
  launch_shares(sums_label, [&](int share) {
    for (const int n : others[share]) {
      for (int a = 0; a < Shares<Shape>::width; ++a) kernel.shares_of(n).add_atomically(kernel.sums, a);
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
  const DepositKernel<Shape> kernel{store_.arrays(), boxes_.data(), amounts,
                                    scale,           type_.nodal(), {words_.data(), overflows_.data()}};
  if constexpr (has_gpu) {
    const std::int64_t threads = std::int64_t{store_.columns.size()} * Shares<Shape>::width;
    if (on_gpu()) return for_each_index_on_gpu(0, threads, kernel, sums_label);
  }
  deposit_on_threads(kernel, store_.columns.size());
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
