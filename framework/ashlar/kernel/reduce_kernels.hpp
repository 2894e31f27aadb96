// The kernels behind every reduction, over one box or a table of them.
#pragma once

#include "ashlar/kernel/host_sum.hpp"
#include "ashlar/kernel/pair_sum.hpp"
#include "ashlar/kernel/reduce_ops.hpp"
#include "ashlar/kernel/work_table.hpp"

namespace ashlar::detail {

/// One box, seen as TableWork is but with its items worked out on the fly.
struct BoxWork {
  Box box;
  WorkItem first;
  IntVect blocks;
  int count = 0;

  explicit BoxWork(const Box& whole) : box(whole) {
    if (box.empty()) return;
    first = first_block(box, 0, gpu_tile(box.size(), box.num_points()));
    blocks = ceil_div(box.size(), first.size);
    count = static_cast<int>(blocks.product());
  }

  KOKKOS_FORCEINLINE_FUNCTION WorkItem item(int index) const {
    WorkItem result = first;
    const IntVect block(index % blocks[0], index / blocks[0] % blocks[1], index / blocks[0] / blocks[1]);
    result.lo = first.lo + block * first.size;
    result.size = min(first.size, box.hi() + 1 - result.lo);
    return result;
  }

  template <class Visit>
  void for_share(int share, int shares, Visit&& visit) const {
    if (!box.empty()) for_each_piece(box, share, shares, [&](const Box& piece) { visit(0, piece); });
  }
};

/// The values that a CPU thread has in hand.
template <class T>
struct Lanes {
  T values[HostSum::lanes];

  template <class Value>
  void set(int lane, const Value& value) {
    values[lane] = static_cast<T>(value);
  }
};

template <class Body>
concept GivesRuns = Body::gives_runs;

/// The values of `body` over `work`, divided among workers: CPU threads, or as many GPU threads as run at
/// once.
template <class T, class Work, class Body>
struct Terms {
  /// A CPU thread keeps this many partial results, and updates them with vector instructions.
  static constexpr int lanes = HostSum::lanes;

  Work work;
  Body body;
  int workers =
      on_gpu() ? std::clamp(work.count, 1, std::max(1, Gpu().concurrency() / block_threads)) * block_threads
               : state().threads;

  /// Calls `take(values, count)` with up to `lanes` values at a time. A body that `gives_runs` has a
  /// `for_each_run(id, piece, visit)`, which calls `visit(first, end, value_at)` for each.
  template <class Take>
  void on_host(int worker, Take&& take) const {
    const auto visit = [&take](int first, int end, const auto& value_at) { run(first, end, value_at, take); };
    work.for_share(worker, workers, [&](int id, const Box& piece) {
      if constexpr (GivesRuns<Body>) {
        body.for_each_run(id, piece, visit);
      } else {
        runs(piece, body(id), visit);
      }
    });
  }

  /// Calls `take(value)` for each value. Several are loaded before any is used, to hide the memory's latency.
  template <class Take>
  KOKKOS_FORCEINLINE_FUNCTION void on_gpu_thread(int worker, T identity, Take&& take) const {
    constexpr int batch = 4;
    for (int n = worker / block_threads; n < work.count; n += workers / block_threads) {
      const WorkItem item = work.item(n);
      const auto cell = body(item.id);
      const Column column = item.column(worker % block_threads);
      for (int k = column.k_first; k < column.k_end; k += batch) {
        T values[batch];
        ASHLAR_DETAIL_UNROLL
        for (int m = 0; m < batch; ++m) {
          values[m] = k + m < column.k_end ? static_cast<T>(cell(column.i, column.j, k + m)) : identity;
        }
        ASHLAR_DETAIL_UNROLL
        for (const T& value : values) take(value);
      }
    }
  }

 private:
  template <class ValueAt, class Take>
  static void run(int first, int end, const ValueAt& value_at, Take& take) {
    for (int start = first; start < end; start += lanes) {
      const int count = std::min(lanes, end - start);
      Lanes<T> batch;
      ASHLAR_DETAIL_INDEPENDENT
      for (int m = 0; m < count; ++m) batch.set(m, value_at(start + m));
      take(batch.values, count);
    }
  }

  template <class Cell, class Visit>
  ASHLAR_DETAIL_FLATTEN static void runs(const Box box, const Cell cell, const Visit& visit) {
    const IntVect lo = box.lo();
    const IntVect end = box.hi() + 1;
    for (int k = lo[2]; k < end[2]; ++k) {
      if (box.size()[0] == 1) {
        visit(lo[1], end[1], [&](int j) { return cell(lo[0], j, k); });
      } else {
        for (int j = lo[1]; j < end[1]; ++j) visit(lo[0], end[0], [&](int i) { return cell(i, j, k); });
      }
    }
  }
};

template <class T, class Op, class Source>
struct JoinKernel {
  using value_type = T;
  static constexpr T identity = Op::template identity<T>;
  Source terms;

  KOKKOS_FUNCTION void init(T& value) const { value = identity; }
  KOKKOS_FUNCTION void join(T& value, const T& other) const { value = Op{}(value, other); }
};

template <class T, class Op, class Source>
struct HostJoinKernel : JoinKernel<T, Op, Source> {
  void operator()(int worker, T& result) const {
    T partial[Source::lanes];
    std::fill_n(partial, Source::lanes, this->identity);
    this->terms.on_host(worker, [&](const T* values, int count) {
      for (int m = 0; m < count; ++m) partial[m] = Op{}(partial[m], values[m]);
    });
    for (const T value : partial) result = Op{}(result, value);
  }
};

template <class T, class Op, class Source>
struct GpuJoinKernel : JoinKernel<T, Op, Source> {
  KOKKOS_FUNCTION void operator()(int worker, T& result) const {
    T partial = result;
    this->terms.on_gpu_thread(worker, this->identity, [&](T value) { partial = Op{}(partial, value); });
    result = partial;
  }
};

template <class Source>
struct GpuSumKernel {
  Source terms;
  SharedWords shared;

  KOKKOS_FUNCTION void operator()(int group, int thread) const {
    const SharedSum spill{shared.copy_for(group)};
    PairSum pair;
    terms.on_gpu_thread(group * block_threads + thread, 0.0, [&](double term) { pair.add(term, spill); });
    pair.empty_warp(thread % warp_lanes, spill);
  }
};

inline ExactSum exact_total(const SharedWords& shared) {
  ExactSum sum;
  shared.collect([&sum](const std::int64_t* words) { sum = plus_words(sum, words); });
  return sum;
}

template <class Space, class Kernel, class T>
void launch_join(const Label& label, const Kernel& kernel, T& result) {
  using Policy = Kokkos::RangePolicy<Space, Kokkos::IndexType<int>, Kokkos::LaunchBounds<block_threads>>;
  Kokkos::parallel_reduce(name_for_launch(label), Policy(0, kernel.terms.workers).set_chunk_size(1), kernel,
                          result);
}

/// This rank's result, in a form that `Op` can still join with other ranks' without rounding.
template <class Value, class Op, class Work, class Body>
  requires(!is_reduce_ops<Op>)
auto reduce_locally(const Work& work, const Body& body, const Label& label) {
  static_assert(std::is_arithmetic_v<Value>, "Ashlar: a reduction's lambda must return a number");
  constexpr bool is_sum = std::is_same_v<Op, Sum>;
  if constexpr (is_sum && std::is_floating_point_v<Value>) {
    using Source = Terms<double, Work, Body>;
    const Source terms{work, body};
    const SharedWords shared(ExactSum::size);
    if constexpr (has_gpu) {
      if (on_gpu()) {
        launch_groups<block_threads>(label, terms.workers / block_threads,
                                     GpuSumKernel<Source>{terms, shared});
        return exact_total(shared);
      }
    }
    const auto sum_share = [terms, shared](int worker) {
      HostSum sum;
      terms.on_host(worker, [&sum](double* values, int count) { sum.add(values, count); });
      SharedSum{shared.copy_for(0)}.add(sum.total());
    };
    launch_shares(label, sum_share, Coverage::of_fields(0));
    return exact_total(shared);
  } else {
    using T = std::conditional_t<is_sum, std::int64_t, decltype(+Value())>;
    using Source = Terms<T, Work, Body>;
    T result{};
    if constexpr (has_gpu) {
      if (on_gpu()) {
        launch_join<Gpu>(label, GpuJoinKernel<T, Op, Source>{{{work, body}}}, result);
        return result;
      }
    }
    checking(label, Coverage::of_fields(0),
             [&] { launch_join<Host>(label, HostJoinKernel<T, Op, Source>{{{work, body}}}, result); });
    return result;
  }
}

inline double finish_reduction(const ExactSum& sum) { return sum.rounded(); }

/// Which zero or which NaN comes out would depend on the order, so there is only one of each.
template <class T>
T finish_reduction(T value) {
  return is_nan(value) ? std::numeric_limits<T>::quiet_NaN() : value + 0;
}

}  // namespace ashlar::detail
