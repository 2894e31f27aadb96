// The little JSON that lists of files need.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace ashlar::detail {

/// JSON is UTF-8, and a file's name need not be. Such a byte becomes \udcXX, which Python maps back to it.
std::string json_string(std::string_view text);

/// The texts of `members` in each object of `{list: [...]}`, however long it is, or an InputError.
std::vector<std::vector<std::string>> json_rows(const std::string& json, const char* list,
                                                std::initializer_list<const char*> members);

}  // namespace ashlar::detail
