// A field: components on the boxes of a Layout, with ghosts round each box.
#pragma once

#include <limits>

#include "ashlar/expression/formula.hpp"
#include "ashlar/field/mf_iter.hpp"
#include "ashlar/field/storage.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar {

class Walls;

template <class T>
class PendingFill;

/// Which ghosts `fill_boundary` fills: `{.comps = 2, .faces_only = true}`.
struct FillOptions {
  Components comps{};
  bool faces_only = false;  ///< skip edges and corners, which a star stencil never reads
  IntVect width = std::numeric_limits<int>::max();  ///< at most this many layers
};

/// What `copy_from` and `add_from` move: `{.dst_ghosts = 2, .periodicity = geom}`.
struct CopyOptions {
  Components src_comps{};
  int dst_comp = 0;           ///< where the first of them goes
  IntVect dst_ghosts{};       ///< layers of the destination's ghosts that take values too
  Periodicity periodicity{};  ///< pass the Geometry, and the source's periodic images count too
  bool deposit = false;       ///< for `add_from`: the source's ghosts and each copy of a shared point add too
};

/// Its memory is where kernels run. It can be moved and swapped, and `copy_from` copies its values.
/// Whatever involves other ranks' boxes is collective: filling, summing back, copying and reductions.
template <class T>
class FabArray {
  static_assert(std::is_same_v<T, double> || std::is_same_v<T, float> || std::is_same_v<T, int>,
                "Ashlar: a FabArray holds double, float or int");

 public:
  using value_type = T;
  using sum_type = std::conditional_t<std::is_integral_v<T>, std::int64_t, double>;

  /// Every value starts at zero. To a checked build the ghosts are unfilled all the same.
  FabArray(const Layout& layout, int ncomp, const IntVect& nghost, IndexType type = IndexType::cell());

  /// A temporary field, cheap enough to make in every step. Its values start undefined. Its memory comes from
  /// a pool and returns there, and it may go out of scope while kernels that use it are still running.
  static FabArray scratch(const Layout& layout, int ncomp, const IntVect& nghost,
                          IndexType type = IndexType::cell()) {
    return FabArray(std::make_shared<detail::Storage<T>>(detail::FieldShape{layout, type, nghost, ncomp},
                                                         detail::Memory::scratch));
  }

  FabArray(FabArray&&) noexcept = default;
  FabArray& operator=(FabArray&&) noexcept = default;
  ~FabArray() = default;

  const Layout& layout() const { return data()->layout; }
  int ncomp() const { return data()->ncomp; }
  IntVect nghost() const { return data()->nghost; }
  IndexType type() const { return data()->type; }

  /// This rank's boxes, for a range-for. Launches tile for the cache themselves, so tiles add no speed.
  detail::TileRange mfiter(const IntVect& tile_size = std::numeric_limits<int>::max()) const {
    return {layout(), type(), nghost(), tile_size};
  }

  Array4<T> array(const MFIter& mfi) { return view(mfi); }
  Array4<const T> array(const MFIter& mfi) const { return view(mfi); }
  Array4<const T> const_array(const MFIter& mfi) const { return view(mfi); }

  /// Gives each ghost, and each copy of a shared face or node, its owner's value. Ghosts beyond a wall, or
  /// that no box covers, are left alone.
  void fill_boundary(const Geometry& geom, const FillOptions& options = {});

  /// The same, and then the ghosts beyond the walls, from their conditions at `time`.
  void fill_boundary(const Walls& walls, double time, const FillOptions& options = {});

  /// The first half of `fill_boundary`. Until the result's `finish()`, kernels may read the field's valid
  /// cells, and must not write them or touch the ghosts.
  [[nodiscard]] PendingFill<T> start_fill_boundary(const Geometry& geom, const FillOptions& options = {});
  [[nodiscard]] PendingFill<T> start_fill_boundary(const Walls& walls, double time,
                                                   const FillOptions& options = {});

  /// Adds each ghost, and each copy of a shared point, to its owner, then gives the copies the total. Ghosts
  /// keep their values, and those beyond a wall add to nothing.
  void sum_boundary(const Geometry& geom, Components comps = {});

  /// Copies valid points from a field on any layout, where the two overlap. Other points are left alone.
  void copy_from(const FabArray& src, const CopyOptions& options);
  void copy_from(const FabArray& src, int src_comp, int dst_comp, int ncomp);
  void copy_from(const FabArray& src) { copy_from(src, CopyOptions{}); }

  /// The same, but adds to what this field holds, in an order that the ranks do not affect.
  void add_from(const FabArray& src, const CopyOptions& options = {});

  /// Sets valid points and ghosts.
  void set(T value, Components comps = {});

  /// Sets valid points to `formula` at their positions. A value that is not finite is an InputError.
  void set(const Formula& formula, const Geometry& geom, int comp = 0, double time = 0);

  /// The same for an expression that was read with variables: the nth is component n of `variables`, which
  /// has this layout and centring, and may be this field.
  void set(const Formula& formula, const Geometry& geom, const FabArray<double>& variables, int comp = 0,
           double time = 0);

  /// On valid points: this *= a; this += a x; this = a x + b y. Either of x and y may be this field.
  void scale(T a, Components comps = {});
  void add(const FabArray& x, T a = 1, Components comps = {}) { linear_combination(1, *this, a, x, comps); }
  void linear_combination(T a, const FabArray& x, T b, const FabArray& y, Components comps = {});

  /// Over valid points, each shared one once. To count a periodic axis's two end faces as one, pass the
  /// Geometry. The result has the same bits on every rank and for every decomposition, and is NaN if a value
  /// is.
  sum_type sum(int comp = 0, const Periodicity& periodicity = {}) const;
  T min(int comp = 0, const Periodicity& periodicity = {}) const;
  T max(int comp = 0, const Periodicity& periodicity = {}) const;

 private:
  friend struct detail::Access;

  explicit FabArray(std::shared_ptr<detail::Storage<T>> storage) : data_(std::move(storage)) {}

  const std::shared_ptr<detail::Storage<T>>& data() const {
    detail::require(data_ != nullptr, "a field was used after it was moved from");
    return data_;
  }

  const Array4<T>& view(const MFIter& mfi) const {
    detail::require(mfi.layout().matches(layout()), "array: the MFIter walks a field on another layout");
    return data_->array(mfi.local_index());
  }

  std::shared_ptr<detail::Storage<T>> data_;  // shared only with a PendingFill
};

using MultiFab = FabArray<double>;

namespace detail {

template <class T>
const Storage<T>& storage(const FabArray<T>& field) {
  return *Access::data(field);
}

}  // namespace detail
}  // namespace ashlar
