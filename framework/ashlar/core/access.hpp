// The way in to what public classes keep private.
#pragma once

namespace ashlar::detail {

struct Access {
  template <class Object>
  static const auto& data(const Object& object) {
    return object.data();
  }

  template <class Object, class... Parts>
  static Object make(const Parts&... parts) {
    return Object(parts...);
  }
};

}  // namespace ashlar::detail
