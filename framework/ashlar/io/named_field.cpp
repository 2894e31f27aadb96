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
    const auto is_barred = [](unsigned char c) { return c == '/' || c < ' '; };
    require(!name.empty() && name != "." && std::none_of(name.begin(), name.end(), is_barred), "'", name,
            "' cannot name a component: a name is not empty or '.', and has no '/' or control character");
    require(seen.insert(name).second, "two components are named '", name, "'");
  }
}

}  // namespace ashlar::detail
