// A kernel's name in profiles.
#pragma once

#include <string>

namespace ashlar {

/// What Kokkos Tools call a kernel: the given text, or else the file and line of the launch.
class Label {
 public:
  /// It keeps no copy of the text, and is made where it is passed.
  Label(const char* name) : text_(name) {}
  Label(const std::string& name) : text_(name.c_str()) {}

  static Label here(const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
    Label label(file);
    label.line_ = line;
    return label;
  }

  std::string text() const { return line_ == 0 ? text_ : std::string(text_) + ':' + std::to_string(line_); }

 private:
  const char* text_;
  int line_ = 0;
};

}  // namespace ashlar
