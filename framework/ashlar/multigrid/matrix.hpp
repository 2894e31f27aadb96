// A seven-point matrix on one level, and launches that hand a kernel each cell's row of it.
#pragma once

#include <algorithm>
#include <optional>

#include "ashlar/amr/composite.hpp"

namespace ashlar::detail::multigrid {

/// `condition ? yes : no`, with no branch. Given several, g++ threads them together and cannot then
/// vectorise.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T pick(bool condition, T yes, T no) {
  using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
  const Bits mask = -static_cast<Bits>(condition);
  return Kokkos::bit_cast<T>((Kokkos::bit_cast<Bits>(yes) & mask) | (Kokkos::bit_cast<Bits>(no) & ~mask));
}

/// A cell's balance: it loses `sink` times its own value, and through each face a conductance times its
/// excess over the neighbour.
template <class T>
struct Row {
  IntVect cell;
  IntVect reach;
  T sink;
  T lower[3];
  T upper[3];

  KOKKOS_FORCEINLINE_FUNCTION T diagonal() const {
    return sink + (lower[0] + upper[0]) + ((lower[1] + upper[1]) + (lower[2] + upper[2]));
  }

  /// 0 if the row is empty. Kernels multiply by it, as a branch round their loads would not vectorise.
  KOKKOS_FORCEINLINE_FUNCTION T one_if_coupled() const { return pick<T>(diagonal() > 0, 1, 0); }

  /// Differences are taken first, so that a large constant in `u` costs no accuracy.
  template <class U>
  KOKKOS_FORCEINLINE_FUNCTION T times(const Array4<const U>& u) const {
    const T centre = u(cell);
    return sink * centre + outflow<0>(u, centre) + (outflow<1>(u, centre) + outflow<2>(u, centre));
  }

  template <int Axis, class U>
  KOKKOS_FORCEINLINE_FUNCTION T outflow(const Array4<const U>& u, T centre) const {
    const IntVect step = IntVect().with(Axis, reach[Axis]);
    return lower[Axis] * (centre - u(cell - step)) + upper[Axis] * (centre - u(cell + step));
  }
};

/// A number for each face along an axis. Only the two ends and the last cell's lower face are special.
template <class T>
struct FaceValues {
  int first_face = 0;
  int last_face = 0;
  T first = 0;
  T inner = 0;
  T before_last = 0;
  T last = 0;

  KOKKOS_FUNCTION T operator()(int face) const {
    return face == first_face      ? first
           : face == last_face     ? last
           : face == last_face - 1 ? before_last
                                   : inner;
  }
};

/// Where the rows of a matrix with constant coefficients differ. The less they do, the faster its kernels.
enum class Variety : std::uint8_t { nowhere, at_walls, at_walls_and_last_cells };

/// The rows of a matrix with constant coefficients, which needs no fields.
template <class T>
struct UniformRows {
  T sink = 0;  ///< of a whole cell, as are the conductances
  FaceValues<T> faces[3];
  T last_fraction[3] = {1, 1, 1};  ///< of a whole cell's width

  template <Variety V>
  KOKKOS_FORCEINLINE_FUNCTION Row<T> row(int i, int j, int k, const IntVect& reach) const {
    Row<T> row{{i, j, k}, reach, sink, {}, {}};
    const T x = fraction<V>(0, i);
    const T y = fraction<V>(1, j);
    const T z = fraction<V>(2, k);
    row.sink = sink * y * z * x;
    set_faces<V, 0>(row, y * z);
    set_faces<V, 1>(row, z * x);
    set_faces<V, 2>(row, y * x);
    return row;
  }

  template <Variety V>
  KOKKOS_FORCEINLINE_FUNCTION T fraction(int axis, int cell) const {
    if (V != Variety::at_walls_and_last_cells) return 1;
    return pick<T>(cell == faces[axis].last_face - 1, last_fraction[axis], 1);
  }

  template <Variety V, int Axis>
  KOKKOS_FORCEINLINE_FUNCTION void set_faces(Row<T>& row, T area) const {
    const FaceValues<T>& along = faces[Axis];
    const int cell = row.cell[Axis];
    T lower = along.inner;
    T upper = along.inner;
    if (V == Variety::at_walls_and_last_cells) {
      lower = pick(cell == along.last_face - 1, along.before_last, lower);
      upper = pick(cell == along.last_face - 2, along.before_last, upper);
    }
    if (V != Variety::nowhere) {
      lower = pick(cell == along.first_face, along.first, lower);
      upper = pick(cell == along.last_face - 1, along.last, upper);
    }
    row.lower[Axis] = lower * area;
    row.upper[Axis] = upper * area;
  }
};

template <class T, Variety V, class Kernel>
struct OnUniformRows {
  UniformRows<T> rows;
  IntVect reach;
  Kernel kernel;

  template <class... Views>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int i, int j, int k, const Views&... views) const {
    return kernel(rows.template row<V>(i, j, k, reach), views...);
  }
};

template <class T, class Kernel>
struct OnStoredRows {
  IntVect reach;
  Kernel kernel;

  template <class... Views>
  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int i, int j, int k, const Array4<const T>& sink,
                                              const Array4<const T>& x, const Array4<const T>& y,
                                              const Array4<const T>& z, const Views&... views) const {
    const Row<T> row{{i, j, k},
                     reach,
                     sink(i, j, k),
                     {x(i, j, k), y(i, j, k), z(i, j, k)},
                     {x(i + 1, j, k), y(i, j + 1, k), z(i, j, k + 1)}};
    return kernel(row, views...);
  }
};

/// Sinks on cells and conductances on faces.
template <class T>
struct StoredRows {
  FabArray<T> sink;
  std::array<FabArray<T>, 3> faces;

  explicit StoredRows(const Layout& layout)
      : sink(layout, 1, 0),
        faces{FabArray<T>(layout, 1, 0, IndexType::face(0)), FabArray<T>(layout, 1, 0, IndexType::face(1)),
              FabArray<T>(layout, 1, 0, IndexType::face(2))} {}
};

/// Which kinds of rows a launch is compiled for. Each kind adds to the build's time.
enum class Rows : std::uint8_t { any, stored };

/// The problem's, which reads the walls from ghosts, or a level's.
template <class T, Rows Kind = Rows::any>
struct Matrix {
  IntVect reach;  ///< to a neighbour: 0 on the problem's flat axes
  UniformRows<T> uniform;
  std::optional<StoredRows<T>> stored;  ///< if there are any, they are the matrix

  Matrix(const Layout& layout, const IntVect& to_neighbour, bool varies) : reach(to_neighbour) {
    if (varies) stored.emplace(layout);
  }

  /// Calls `kernel(row, views...)` for each cell that `cover` leaves, with a view of each of `fields`.
  template <Rows For = Kind, class Kernel, class... Fields>
  void for_each_row(const char* name, const Cover& cover, const Kernel& kernel, Fields&... fields) const {
    launch<For>([&](const auto& all, const auto& f) { for_uncovered(all, cover, f, name); }, kernel,
                fields...);
  }

  /// The same, and joins what it returns.
  template <Rows For = Kind, class Op, class Kernel, class... Fields>
  auto reduce_rows(const char* name, const Cover& cover, Op /*op*/, const Kernel& kernel,
                   Fields&... fields) const {
    return launch<For>(
        [&](const auto& all, const auto& f) { return reduce_uncovered<Op>(all, cover, f, name); }, kernel,
        fields...);
  }

 private:
  template <Rows For, class Launch, class Kernel, class... Fields>
  auto launch(const Launch& run, const Kernel& kernel, Fields&... fields) const {
    if constexpr (For == Rows::any) {
      if (!stored) return launch_uniform(run, kernel, std::tie(fields...));
    }
    const auto& faces = stored.value().faces;
    return run(std::tie(stored->sink, faces[0], faces[1], faces[2], fields...),
               OnStoredRows<T, Kernel>{reach, kernel});
  }

  template <class Launch, class Kernel, class Fields>
  auto launch_uniform(const Launch& run, const Kernel& kernel, const Fields& all) const {
    if constexpr (std::is_same_v<T, double>) {
      return run(all, OnUniformRows<T, Variety::nowhere, Kernel>{uniform, reach, kernel});
    } else {
      if (std::ranges::count(uniform.last_fraction, 1) == 3)
        return run(all, OnUniformRows<T, Variety::at_walls, Kernel>{uniform, reach, kernel});
      return run(all, OnUniformRows<T, Variety::at_walls_and_last_cells, Kernel>{uniform, reach, kernel});
    }
  }
};

struct Diagonal {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(const Row<T>& row, const Array4<const T>& /*unused*/) const {
    return row.diagonal();
  }
};

/// A star stencil reads no other ghosts.
inline const FillOptions star{.faces_only = true};

}  // namespace ashlar::detail::multigrid
