#include "ashlar/io/named_field.hpp"

#include <algorithm>
#include <set>

namespace ashlar::detail {

std::vector<std::string> names_of(const std::vector<NamedField>& fields) {
  std::vector<std::string> names;
  for (const NamedField& field : fields)
    names.insert(names.end(), field.names().begin(), field.names().end());
  return names;
}

void require_storable(const std::vector<NamedField>& fields, const Geometry& geom) {
  require(!fields.empty(), "there are no fields");
  for (const NamedField& field : fields) {
    const FieldShape& shape = shape_of(field);
    require(static_cast<int>(field.names().size()) == shape.ncomp, "there are ", field.names().size(),
            " name(s) for ", shape.ncomp, " component(s)");
    require(shape.layout.comm() == shape_of(fields[0]).layout.comm(), "'", field.names()[0],
            "' has another Comm than the first field");
    shape.require_within(geom.domain());
  }
  std::set<std::string> seen;
  for (const std::string& name : names_of(fields)) {
    require_storable_name(name, "component");
    require(seen.insert(name).second, "two components are named '", name, "'");
  }
}

const Comm& comm_of(const std::vector<LevelFields>& levels, const std::string& path) {
  require(!levels.empty() && !levels[0].fields.empty(), "there are no fields for ", path);
  return shape_of(levels[0].fields[0]).layout.comm();
}

void require_storable(const std::vector<LevelFields>& levels) {
  for (const LevelFields& level : levels) require_storable(level.fields, level.geom);
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const auto& [coarse, coarse_fields] = levels[level - 1];
    const auto& [fine, fine_fields] = levels[level];
    require(shape_of(fine_fields[0]).layout.comm() == shape_of(coarse_fields[0]).layout.comm(), "level ",
            level, " has another Comm than level 0");
    const Box domain = refine(coarse.domain(), ratio_between(coarse, fine));
    require(fine.domain() == domain, "the domain of level ", level, ", ", fine.domain(), ", does not refine ",
            coarse.domain());
    require(fine.lo() == coarse.lo() && fine.hi() == coarse.hi() &&
                min(Periodicity(fine).period(), 1) == min(Periodicity(coarse).period(), 1),
            "level ", level, " has other corners or periodic axes than level 0");
  }
}

}  // namespace ashlar::detail

std::vector<ashlar::LevelFields> ashlar::level_fields(const std::vector<FieldLevel>& levels,
                                                      const std::vector<std::string>& names) {
  std::vector<LevelFields> all;
  all.reserve(levels.size());
  for (const FieldLevel& level : levels) all.push_back({level.geom, {{level.field, names}}});
  return all;
}
