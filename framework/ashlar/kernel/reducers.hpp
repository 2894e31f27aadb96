// How each reduction of a ReduceOps is carried by a thread, and gathered in its words of a SharedWords.
#pragma once

#include "ashlar/kernel/host_sum.hpp"
#include "ashlar/kernel/launch.hpp"
#include "ashlar/kernel/pair_sum.hpp"
#include "ashlar/kernel/reduce_ops.hpp"

namespace ashlar::detail {

/// A Sum of floating-point values.
struct ExactReducer {
  using Term = double;
  using Partial = ExactSum;
  static constexpr int words = ExactSum::size;
  static constexpr double identity = 0;

  struct OnHost {
    HostSum sum;
    void add(double* terms, int count) { sum.add(terms, count); }
    void finish(std::int64_t* shared) { SharedSum{shared}.add(sum.total()); }
  };

  struct OnGpu {
    PairSum pair;
    KOKKOS_FORCEINLINE_FUNCTION void add(double term, std::int64_t* shared) {
      pair.add(term, SharedSum{shared});
    }
    KOKKOS_FUNCTION void finish(int lane, std::int64_t* shared) { pair.empty_warp(lane, SharedSum{shared}); }
  };

  static Partial start() { return {}; }
  static Partial join_words(const Partial& partial, const std::int64_t* shared) {
    return plus_words(partial, shared);
  }
};

/// Any other, in which no order of joining rounds.
template <class T, class Op>
struct PlainReducer {
  using Term = T;
  using Partial = T;
  static constexpr int words = 1;
  static constexpr T identity = Op::template identity<T>;

  struct OnHost {
    T partial[HostSum::lanes];
    OnHost() { std::fill_n(partial, HostSum::lanes, identity); }
    void add(const T* terms, int count) {
      for (int m = 0; m < count; ++m) partial[m] = Op{}(partial[m], terms[m]);
    }
    void finish(std::int64_t* shared) const {
      T joined = identity;
      for (const T value : partial) joined = Op{}(joined, value);
      share(encode(joined), shared);
    }
  };

  struct OnGpu {
    T partial = identity;
    KOKKOS_FORCEINLINE_FUNCTION void add(T term, std::int64_t* /*shared*/) { partial = Op{}(partial, term); }
    KOKKOS_FUNCTION void finish(int lane, std::int64_t* shared) const {
      std::uint64_t code = encode(partial);
      for (int half = warp_lanes / 2; half > 0; half /= 2) {
        const double other = from_neighbour(Kokkos::bit_cast<double>(code), half);
        code = std::conditional_t<is_sum, Sum, Max>{}(code, Kokkos::bit_cast<std::uint64_t>(other));
      }
      if (lane == 0) share(code, shared);
    }
  };

  static T start() { return identity; }
  static T join_words(T partial, const std::int64_t* shared) {
    return *shared == 0 ? partial : Op{}(partial, decode(static_cast<std::uint64_t>(*shared)));
  }

  // Codes add for a Sum. Otherwise the greatest wins, and that is a NaN's. A code of 0 changes nothing.
  KOKKOS_FUNCTION static std::uint64_t encode(T value) {
    if constexpr (std::is_floating_point_v<T>) {
      if (is_nan(value)) return all_bits;
      const auto bits = Kokkos::bit_cast<std::uint64_t>(static_cast<double>(value));
      return ((bits & sign_bit) != 0 ? ~bits : bits | sign_bit) ^ reversal;
    } else {
      return static_cast<std::uint64_t>(value) ^ integer_bias ^ reversal;
    }
  }

  static T decode(std::uint64_t code) {
    const std::uint64_t rising = code ^ reversal;
    if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(Kokkos::bit_cast<double>((rising & sign_bit) != 0 ? rising ^ sign_bit : ~rising));
    } else {
      return static_cast<T>(rising ^ integer_bias);
    }
  }

  KOKKOS_FUNCTION static void share(std::uint64_t code, std::int64_t* shared) {
    if constexpr (is_sum) {
      Kokkos::atomic_add(reinterpret_cast<std::uint64_t*>(shared), code);
    } else {
      Kokkos::atomic_max(reinterpret_cast<std::uint64_t*>(shared), code);
    }
  }

 private:
  static constexpr bool is_sum = std::is_same_v<Op, Sum>;
  static constexpr std::uint64_t all_bits = ~std::uint64_t{0};
  static constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63U;
  static constexpr std::uint64_t reversal = std::is_same_v<Op, Min> ? all_bits : 0;
  static constexpr std::uint64_t integer_bias = std::is_signed_v<T> && !is_sum ? sign_bit : 0;
};

template <class Op, class Value>
struct ReducerFor {
  static_assert(std::is_same_v<Op, Sum> || std::is_same_v<Op, Min> || std::is_same_v<Op, Max>,
                "Ashlar: each of a ReduceOps must be Sum, Min or Max");
  static_assert(std::is_arithmetic_v<Value> && sizeof(Value) <= sizeof(double),
                "Ashlar: a reduction's lambda must return numbers of at most 64 bits");
  using Exact =
      std::conditional_t<std::is_floating_point_v<Value>, ExactReducer, PlainReducer<std::int64_t, Sum>>;
  using type = std::conditional_t<std::is_same_v<Op, Sum>, Exact, PlainReducer<decltype(+Value()), Op>>;
};

}  // namespace ashlar::detail
