// A set of particles on a layout, or on the levels of a mesh.
#pragma once

#include <memory>

#include "ashlar/check/capture_check.hpp"
#include "ashlar/particles/birth_kernels.hpp"

namespace ashlar {

/// A copy of one rank's particles, in no fixed order. Attribute a of particle n is `reals[a][n]`.
struct HostParticles {
  std::vector<std::int64_t> ids;
  std::vector<RealVect> positions;
  std::vector<std::vector<double>> reals;
  std::vector<std::vector<std::int64_t>> integers;
};

/// Each particle is always in the domain, on the rank of the finest box that holds it: whatever moves or adds
/// particles ends by redistributing them. Their memory is where kernels run, and their order there may change
/// at any time. Ids, and all that Ashlar computes from particles, depend on no ranks, threads or boxes.
///
/// A position that is not finite or lies in no box, or a lack of room for arrivals, is an Error on every
/// rank. After that the particles can be copied to the host, or replaced from a file, and nothing else.
class ParticleContainer {
 public:
  /// It starts empty. Collective, as are all members that are not const.
  ParticleContainer(const Geometry& geom, const Layout& layout, ParticleOptions options = {});
  explicit ParticleContainer(const AmrMesh& mesh, ParticleOptions options = {});

  const ParticleOptions& options() const { return data()->options; }

  /// The place of an attribute in its list, for `real` or `integer`. An Error if there is none of that name.
  int real_index(const std::string& name) const;
  int integer_index(const std::string& name) const;

  /// The particles on all ranks, on this one, and those that the sides have absorbed so far.
  std::int64_t size() const { return data()->size; }
  std::int64_t local_size() const { return data()->columns.size(); }
  std::int64_t num_absorbed() const { return data()->absorbed; }

  /// Adds `count` particles in all, and calls `set(const ParticleRef&, std::int64_t n)` for each n below
  /// `count`. They start at the domain's low corner, with attributes of 0. Each `add` returns an id that is
  /// above all older ones, and not above any new one. Here particle n has that id plus n.
  template <class Set>
  std::int64_t add(std::int64_t count, const Set& set, const Label& label = Label::here()) {
    return set_up(detail::append_numbered(settled(), count), set, label);
  }

  /// Adds `counts(i, j, k)` particles at the centre of each cell, on the particles' layout or one of their
  /// levels. n counts each cell's from 0.
  template <class Set>
  std::int64_t add(const FabArray<int>& counts, const Set& set, const Label& label = Label::here()) {
    return set_up(detail::append_in_cells(settled(), counts), set, label);
  }

  /// Adds `how_many(const ConstParticleRef& parent)` children at the position of each of `parents`, which may
  /// be this container, and calls `set(const ParticleRef& child, const ConstParticleRef& parent, int n)`.
  template <class HowMany, class Set>
  std::int64_t add_from(const ParticleContainer& parents, const HowMany& how_many, const Set& set,
                        const Label& label = Label::here()) {
    if constexpr (detail::check_kernel<HowMany, const ConstParticleRef&>() &&
                  detail::check_kernel<Set, const ParticleRef&, const ConstParticleRef&, int>()) {
      return detail::add_children(settled(), parents.settled(), how_many, set, label);
    }
    return 0;
  }

  /// Moves them to other boxes of the same domain, as after a regrid. It costs nothing if none has changed.
  void redistribute(const Layout& layout);
  void redistribute(const AmrMesh& mesh);

  /// Orders each rank's by level, box and cell. Ashlar does this itself whenever it would save time.
  void sort_by_cell() { detail::sort_by_cell(settled()); }

  /// For AmrOptions::cost: a block's cells, and `cells_per_particle` for each particle that is in it now.
  /// Collective.
  BlockCost block_cost(const AmrMesh& mesh, double cells_per_particle) const {
    return detail::block_cost(settled(), mesh, cells_per_particle);
  }

  HostParticles to_host() const;

 private:
  friend struct detail::Access;

  const std::unique_ptr<detail::ParticleStore>& data() const {
    detail::require(data_ != nullptr, "a ParticleContainer was used after it was moved from");
    return data_;
  }

  detail::ParticleStore& settled() const {
    data()->require_settled();
    return *data_;
  }

  template <class Set>
  std::int64_t set_up(const detail::Births& births, const Set& set, const Label& label) {
    if constexpr (detail::check_kernel<Set, const ParticleRef&, std::int64_t>()) {
      const auto body = detail::particle_body(*data_, detail::SetNumbered<Set>{set, births});
      detail::change_particles(*data_, births.first, body, label);
    }
    return births.first_id;
  }

  std::unique_ptr<detail::ParticleStore> data_;
};

namespace detail {

/// An Error if a failure has left particles unsettled.
inline ParticleStore& store_of(const ParticleContainer& particles) {
  ParticleStore& store = *Access::data(particles);
  store.require_settled();
  return store;
}

}  // namespace detail
}  // namespace ashlar
