// Keeps structured bindings of a public struct working when it gains members.
#pragma once

#include <tuple>
#include <type_traits>

/// A structured binding of `ashlar::Type` has the listed members of `self`, however many follow them. It
/// stands outside any namespace.
#define ASHLAR_DETAIL_BIND_FIRST_MEMBERS(Type, ...)                                                \
  namespace ashlar {                                                                               \
  namespace detail {                                                                               \
  template <class Self>                                                                            \
  auto first_members_of_##Type(Self& self) {                                                       \
    return std::tie(__VA_ARGS__);                                                                  \
  }                                                                                                \
  using FirstMembersOf##Type = decltype(first_members_of_##Type(std::declval<Type&>()));           \
  }                                                                                                \
  template <std::size_t N, class Self>                                                             \
    requires std::is_same_v<std::remove_cvref_t<Self>, Type>                                       \
  auto& get(Self&& self) {                                                                         \
    return std::get<N>(detail::first_members_of_##Type(self));                                     \
  }                                                                                                \
  }                                                                                                \
  template <>                                                                                      \
  struct std::tuple_size<ashlar::Type> : std::tuple_size<ashlar::detail::FirstMembersOf##Type> {}; \
  template <std::size_t N>                                                                         \
  struct std::tuple_element<N, ashlar::Type>                                                       \
      : std::remove_reference<std::tuple_element_t<N, ashlar::detail::FirstMembersOf##Type>> {}
