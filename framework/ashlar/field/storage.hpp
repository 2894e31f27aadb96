// A field's memory on one rank, and the description that goes with it.
#pragma once

#include <vector>

#include "ashlar/check/field_watch.hpp"
#include "ashlar/field/layout.hpp"
#include "ashlar/field/memory_claim.hpp"
#include "ashlar/kernel/array4.hpp"
#include "ashlar/mesh/geometry.hpp"
#include "ashlar/runtime/buffer.hpp"

#define ASHLAR_DETAIL_FOR_FIELD_TYPES(EACH) EACH(double) EACH(float) EACH(int)

namespace ashlar {

/// A run of components: all of them by default, one for a number, or a `range`.
struct Components {
  static constexpr int all = -1;

  int first = 0;
  int count = all;

  Components() = default;
  Components(int only) : first(only), count(1) {}

  static Components range(int from, int how_many) {
    Components comps(from);
    comps.count = how_many;
    return comps;
  }
};

namespace detail {

/// How a field's ghosts were last filled, so that a restart can fill them in the same way.
struct LastFill {
  Geometry geom;
  int first_comp;
  int ncomp;
  bool faces_only;
  IntVect width;

  /// The Walls' settings, if there were any. A condition may refer to the app's own variables, so they
  /// may be used only while the app holds them.
  std::weak_ptr<const void> walls;
};

/// Everything about a field but its values and their type.
struct FieldShape {
  Layout layout;
  IndexType type;
  IntVect nghost;
  int ncomp;

  Cache& cache() const { return Access::data(layout)->cache; }
  int num_local() const { return static_cast<int>(layout.local_boxes().size()); }
  Box validbox(int local) const { return convert(layout.boxes()[layout.local_boxes()[local]], type); }
  Box fabbox(int local) const { return grow(validbox(local), nghost); }

  /// `comps` with its count filled in. An Error that names `caller` if the field lacks any of them.
  Components checked(Components comps, const char* caller) const;

  /// An Error unless the boxes lie in `domain`.
  void require_within(const Box& domain) const;

  /// An Error unless `other` has the same layout and centring.
  void require_alike(const FieldShape& other, const char* caller) const;
};

/// One allocation for all local boxes, each aligned. The values start uninitialised.
template <class T>
class Storage : public FieldShape {
 public:
  Storage(const FieldShape& shape, Memory memory);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  /// Each local box's view, for the host to hand to a kernel, and for a kernel to look up.
  const Array4<T>& array(int local) const { return arrays_[local]; }
  const Array4<T>* table() const { return table_.data(); }

  /// Oldest first. A fill replaces those that had no other components.
  const std::vector<LastFill>& last_fills() const { return last_fills_; }
  void note_fill(LastFill fill) {
    std::erase_if(last_fills_, [&](const LastFill& old) {
      return old.first_comp >= fill.first_comp && old.first_comp + old.ncomp <= fill.first_comp + fill.ncomp;
    });
    last_fills_.push_back(std::move(fill));
  }

  FieldWatch& checks() const { return checks_; }

 private:
  MemoryClaim claim_;
  Buffer<T> values_;
  std::vector<Array4<T>> arrays_;
  Buffer<Array4<T>> table_;
  std::vector<LastFill> last_fills_;
  mutable FieldWatch checks_;
};

}  // namespace detail
}  // namespace ashlar
