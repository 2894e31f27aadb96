// Things that are costly to make, kept by key.
#pragma once

#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

namespace ashlar::detail {

/// A literal that names the kind of thing, and the bytes of the values that it was made from.
using CacheKey = std::pair<std::string_view, std::array<unsigned char, 64>>;

template <class... Values>
CacheKey cache_key(std::string_view kind, const Values&... values) {
  static_assert((std::has_unique_object_representations_v<Values> && ...));
  static_assert((sizeof(Values) + ... + 0) <= sizeof(CacheKey::second_type));
  CacheKey key{kind, {}};
  std::size_t used = 0;
  ((std::memcpy(&key.second[used], &values, sizeof(Values)), used += sizeof(Values)), ...);
  return key;
}

class Cache {
 public:
  /// The T kept under `key`, which `make()` returns as a shared_ptr the first time. One that depends on
  /// another object names it as `subject`, and goes some time after that object does.
  template <class T, class Make>
  std::shared_ptr<T> get(const CacheKey& key, const Make& make,
                         const std::shared_ptr<const void>& subject = nullptr) {
    const auto full_key = std::pair(subject.get(), key);
    auto found = entries_.find(full_key);
    if (found == entries_.end() || is_stale(*found)) {
      std::erase_if(entries_, is_stale);
      found = entries_.emplace(full_key, Entry{make(), subject}).first;
    }
    return std::static_pointer_cast<T>(found->second.value);
  }

 private:
  struct Entry {
    std::shared_ptr<void> value;
    std::weak_ptr<const void> subject;
  };
  using Entries = std::map<std::pair<const void*, CacheKey>, Entry>;

  static bool is_stale(const Entries::value_type& entry) {
    return entry.first.first != nullptr && entry.second.subject.expired();
  }

  Entries entries_;
};

}  // namespace ashlar::detail
