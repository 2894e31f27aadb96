#include "ashlar/particles/particle_container.hpp"

#include <algorithm>
#include <set>

#include "ashlar/core/names.hpp"

namespace ashlar {
namespace detail {
namespace {

int index_among(const std::vector<std::string>& names, const std::string& name, const char* kind) {
  const auto found = std::ranges::find(names, name);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  std::string others;
  for (const std::string& other : names) others += cat(others.empty() ? ", only '" : ", '", other, "'");
  throw Error(cat("the particles have no ", kind, " attribute '", name, "'", others));
}

void require_distinct_names(const ParticleOptions& options) {
  const std::set<std::string> taken = {"id", "Coordinates", "ParticleIDs"};
  std::set<std::string> seen;
  for (const auto* names : {&options.reals, &options.integers}) {
    for (const std::string& name : *names) {
      require_storable_name(name, "particle's attribute");
      require(!taken.contains(name), "an attribute cannot be named '", name, "', which particle files use");
      require(seen.insert(name).second, "two attributes are named '", name, "'");
    }
  }
}

std::unique_ptr<ParticleStore> make_store(std::vector<ParticleLevel> levels, ParticleOptions options) {
  require_distinct_names(options);
  require_same_on_all_ranks(levels[0].layout.comm(), options.reals.size() << 32 | options.integers.size(),
                            "the attributes of their particles");
  IntVect velocity_columns;
  for (int axis = 0; axis < 3; ++axis) {
    const auto reflects = [&](Side side) {
      return options.boundaries.find(axis, side) == ParticleBoundary::reflect;
    };
    const std::string& name = options.velocity[axis];
    const Geometry& geom = levels[0].geom;
    require(!geom.is_periodic(axis) || Access::data(options.boundaries)[axis] == 0,
            "ParticleBoundaries::set: ", axis_name(axis), " is periodic, so it has no sides");
    if (name.empty() || geom.is_periodic(axis) || geom.is_flat(axis) ||
        !(reflects(Side::lo) || reflects(Side::hi)))
      continue;
    require(std::ranges::count(options.reals, name) > 0, "the particles reflect along ", axis_name(axis),
            ", and have no real attribute '", name,
            "' to reverse; name theirs in the option `velocity`, or give \"\" for none");
    velocity_columns[axis] = ParticleArrays::first_attribute + index_among(options.reals, name, "real");
  }
  ParticleColumns columns(ParticleArrays::first_attribute +
                          static_cast<int>(options.reals.size() + options.integers.size()));
  return std::make_unique<ParticleStore>(ParticleStore{std::move(options), velocity_columns,
                                                       ParticleMesh(std::move(levels)), std::move(columns)});
}

std::vector<ParticleLevel> particle_levels(const AmrMesh& mesh) {
  std::vector<ParticleLevel> levels;
  levels.reserve(mesh.num_levels());
  for (int level = 0; level < mesh.num_levels(); ++level)
    levels.push_back({mesh.geometry(level), mesh.layout(level)});
  return levels;
}

void follow(ParticleStore& store, std::vector<ParticleLevel> levels) {
  require(same_grid(levels[0].geom, store.mesh.geometry()),
          "redistribute: level 0 of the mesh has another Geometry than the particles");
  const auto is_same = [](const ParticleLevel& a, const ParticleLevel& b) {
    return a.layout == b.layout && a.geom.domain() == b.geom.domain();
  };
  if (!std::ranges::equal(levels, store.mesh.levels(), is_same)) move_to_levels(store, std::move(levels));
}

}  // namespace
}  // namespace detail

ParticleContainer::ParticleContainer(const Geometry& geom, const Layout& layout, ParticleOptions options)
    : data_(detail::make_store({{geom, layout}}, std::move(options))) {}

ParticleContainer::ParticleContainer(const AmrMesh& mesh, ParticleOptions options)
    : data_(detail::make_store(detail::particle_levels(mesh), std::move(options))) {}

int ParticleContainer::real_index(const std::string& name) const {
  detail::require(std::ranges::count(options().integers, name) == 0, "'", name,
                  "' is an integer attribute, so use integer_index");
  return detail::index_among(options().reals, name, "real");
}

int ParticleContainer::integer_index(const std::string& name) const {
  detail::require(std::ranges::count(options().reals, name) == 0, "'", name,
                  "' is a real attribute, so use real_index");
  return detail::index_among(options().integers, name, "integer");
}

void ParticleContainer::redistribute(const Layout& layout) {
  detail::follow(settled(), {{settled().mesh.geometry(), layout}});
}

void ParticleContainer::redistribute(const AmrMesh& mesh) {
  detail::follow(settled(), detail::particle_levels(mesh));
}

HostParticles ParticleContainer::to_host() const {
  const detail::ParticleColumns& columns = data()->columns;
  const std::size_t size = columns.size();
  int column = 0;
  const auto take = [&](auto& values) {
    values.resize(size);
    copy_to_host(values.data(), columns.column(column++), size * sizeof(std::uint64_t));
  };
  HostParticles host;
  host.positions.resize(size);
  std::vector<double> coordinates;
  for (int axis = 0; axis < 3; ++axis) {
    take(coordinates);
    for (std::size_t n = 0; n < size; ++n) host.positions[n][axis] = coordinates[n];
  }
  take(host.ids);
  host.reals.resize(options().reals.size());
  host.integers.resize(options().integers.size());
  std::ranges::for_each(host.reals, take);
  std::ranges::for_each(host.integers, take);
  return host;
}

}  // namespace ashlar
