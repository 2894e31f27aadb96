// A field with a name for each component, as files hold it.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "ashlar/field/fab_array.hpp"

namespace ashlar {

/// `{velocity, {"u", "v", "w"}}`. It refers to the field, which must outlive it.
class NamedField {
 public:
  template <class T>
  NamedField(const FabArray<T>& field, std::vector<std::string> names)
      : field_(&field), names_(std::move(names)) {}

  const std::vector<std::string>& names() const { return names_; }

  /// Calls `f` with the FabArray.
  template <class F>
  decltype(auto) visit(F&& f) const {
    return std::visit([&](const auto* field) -> decltype(auto) { return f(*field); }, field_);
  }

 private:
  std::variant<const FabArray<double>*, const FabArray<float>*, const FabArray<int>*> field_;
  std::vector<std::string> names_;
};

namespace detail {

inline const FieldShape& shape_of(const NamedField& named) {
  return named.visit([](const auto& field) -> const FieldShape& { return storage(field); });
}

}  // namespace detail
}  // namespace ashlar
