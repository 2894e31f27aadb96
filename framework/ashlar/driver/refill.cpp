#include "ashlar/driver/refill.hpp"

#include "ashlar/io/checksum.hpp"
#include "ashlar/kernel/parallel_reduce.hpp"
#include "ashlar/walls/wall_plan.hpp"

namespace ashlar::detail {
namespace {

std::string line_for(const NamedField& field, int comp, bool beyond_walls) {
  return cat(beyond_walls ? "wall " : "inner ", field.names()[comp], '\n');
}

// A row's part of the checksum of the points that lie in `outer` and not in `inner`. It reads bytes, so that
// one kernel serves every type, and a checked build does not see the reads. Zeros add nothing, so ghosts that
// are clear have the same checksum on any layout.
struct RowChecksum {
  Address<const unsigned char> data;
  int value_bytes;
  Box whole, outer, inner;

  KOKKOS_FUNCTION std::int64_t operator()(int first, int j, int k) const {
    const std::int64_t start = place_in(whole, {0, j, k});
    std::uint64_t sum = 0;
    for (int i = first; i <= outer.hi()[0]; ++i) {
      if (inner.contains(IntVect(i, j, k))) {
        i = inner.hi()[0];
        continue;
      }
      std::uint64_t bits = 0;
      for (int n = 0; n < value_bytes; ++n) bits = bits << 8U | data.get()[(start + i) * value_bytes + n];
      if (bits != 0) sum += checksum_term(bits, start + i);
    }
    return static_cast<std::int64_t>(sum >> 32U);  // so that the total cannot overflow
  }
};

}  // namespace

Refill::Refill(std::vector<NamedField> state, const Geometry& geom) : state_(std::move(state)), geom_(geom) {
  for (const NamedField& named : state_) {
    fills_.push_back(named.visit([](const auto& field) { return storage(field).last_fills(); }));
    const bool was_filled = shape_of(named).nghost != 0 && !fills_.back().empty();
    for (int comp = 0; was_filled && comp < shape_of(named).ncomp; ++comp) {
      for (const bool beyond_walls : {false, true}) ghosts_.push_back({named, comp, beyond_walls});
    }
  }
  for (Ghosts& ghosts : ghosts_) ghosts.checksum_after_set_up = checksum_of(ghosts);
}

std::uint64_t Refill::checksum_of(const Ghosts& ghosts) const {
  const FieldShape& shape = shape_of(ghosts.field);
  const IntVect periodic = min(Periodicity(geom_).period(), 1);
  const Box within_walls = grow(convert(geom_.domain(), shape.type), shape.nghost * periodic);
  std::uint64_t total = 0;
  ghosts.field.visit([&]<class T>(const FabArray<T>& field) {
    for (int local = 0; local < shape.num_local(); ++local) {
      const Box whole = shape.fabbox(local);
      const Box outer = ghosts.beyond_walls ? whole : intersect(whole, within_walls);
      const Box inner = ghosts.beyond_walls ? intersect(whole, within_walls) : shape.validbox(local);
      if (inner.contains(outer)) continue;
      const Array4<const T> values = storage(field).array(local);  // A writable pointer would end the checks.
      const auto* data =
          reinterpret_cast<const unsigned char*>(values.data() + ghosts.comp * values.stride(3));
      const std::uint64_t sum = ParallelReduce(Box(outer.lo(), outer.hi().with(0, outer.lo()[0])), Sum{},
                                               RowChecksum{Address(data), sizeof(T), whole, outer, inner},
                                               "ashlar::ghost_checksum");
      if (sum != 0) total += checksum_term(sum, local);
    }
  });
  return total;
}

std::string Refill::changed_ghosts() const {
  std::string lines;
  for (const Ghosts& ghosts : ghosts_) {
    const bool changed_here = checksum_of(ghosts) != ghosts.checksum_after_set_up;
    if (shape_of(ghosts.field).layout.comm().all_reduce(changed_here, std::logical_or()))
      lines += line_for(ghosts.field, ghosts.comp, ghosts.beyond_walls);
  }
  return lines;
}

void Refill::fill(const std::string& changed, double time) const {
  for (const NamedField& named : state_) {
    const auto has_changed = [&](int comp, bool beyond_walls) {
      return ('\n' + changed).find('\n' + line_for(named, comp, beyond_walls)) != std::string::npos;
    };
    named.visit([&]<class T>(const FabArray<T>& saved) {
      auto& field = const_cast<FabArray<T>&>(saved);
      for (const LastFill& fill : fills_[&named - state_.data()]) {
        bool fills_walls = false;
        for (int comp = fill.first_comp; comp < fill.first_comp + fill.ncomp; ++comp) {
          if (has_changed(comp, false)) field.fill_boundary(fill.geom, {comp, fill.faces_only, fill.width});
          fills_walls = fills_walls || has_changed(comp, true);
        }
        if (!fills_walls || fill.walls.expired()) continue;
        const Walls walls = Access::make<Walls>(fill.geom, fill.walls.lock());
        const FillOptions options{Components::range(fill.first_comp, fill.ncomp), fill.faces_only,
                                  fill.width};
        WallPlan::get(storage(field), walls, options)->fill(storage(field), time);
      }
    });
  }
}

}  // namespace ashlar::detail
