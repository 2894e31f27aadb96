// Fields with a name for each component, and levels of them, as files hold them.
#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

#include "ashlar/amr/field_level.hpp"
#include "ashlar/core/names.hpp"

namespace ashlar {

/// `{velocity, {"u", "v", "w"}}`. It refers to the field, which must outlive it. One that is to be read into
/// must not be const.
class NamedField {
 public:
  template <class T>
  NamedField(const FabArray<T>& field, std::vector<std::string> names)
      : field_(&field), names_(std::move(names)) {}
  template <class T>
  NamedField(FabArray<T>& field, std::vector<std::string> names)
      : field_(&field), names_(std::move(names)), is_const_(false) {}

  const std::vector<std::string>& names() const { return names_; }

  /// Calls `f` with the FabArray.
  template <class F>
  decltype(auto) visit(F&& f) const {
    return std::visit([&](const auto* field) -> decltype(auto) { return f(*field); }, field_);
  }

 private:
  friend struct detail::Access;
  const bool& data() const { return is_const_; }

  std::variant<const FabArray<double>*, const FabArray<float>*, const FabArray<int>*> field_;
  std::vector<std::string> names_;
  bool is_const_ = true;
};

/// One level of a file that is to be written or read. Lists of them start with the coarsest.
struct LevelFields {
  Geometry geom;
  std::vector<NamedField> fields;
};

/// For writing one refined field.
std::vector<LevelFields> level_fields(const std::vector<FieldLevel>& levels,
                                      const std::vector<std::string>& names);

/// One level of a file, as much as is needed to make its fields.
struct SavedLevel {
  Geometry geom;
  std::map<std::string, BoxArray> boxes;  ///< by component
};

namespace detail {

inline const FieldShape& shape_of(const NamedField& named) {
  return named.visit([](const auto& field) -> const FieldShape& { return storage(field); });
}

inline bool is_const(const NamedField& named) { return Access::data(named); }

/// The names of all components, in order.
std::vector<std::string> names_of(const std::vector<NamedField>& fields);

/// An Error unless there are fields, each has a name for each component, and they can share a file.
void require_storable(const std::vector<NamedField>& fields, const Geometry& geom);

/// That of the first field. An Error that names `path` if there is none.
const Comm& comm_of(const std::vector<LevelFields>& levels, const std::string& path);

/// An Error unless each level's fields are storable, and its geometry refines the one before.
void require_storable(const std::vector<LevelFields>& levels);

}  // namespace detail
}  // namespace ashlar
