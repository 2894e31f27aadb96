// Owns what kernels need to evaluate a Formula.
#pragma once

#include <vector>

#include "ashlar/expression/formula.hpp"
#include "ashlar/expression/formula_view.hpp"

namespace ashlar::detail {

class Program {
 public:
  /// An Error for a host function that varies in space.
  explicit Program(Formula formula);

  bool has_arrays() const;

  /// Reads its arrays' elements for `extents`, in place of any others. Pinned memory is quicker for one use.
  void load_arrays(const std::vector<Extent>& extents, Memory memory = Memory::device);

  Routine at(double time) const;

 private:
  Formula formula_;
  std::vector<int> hoisted_;
  int variables_ = 0;
  int registers_ = 0;
  unsigned axes_ = 0;
  Buffer<Instruction> instructions_;
  Buffer<double> tables_;
  std::vector<ArrayWindow> windows_;
  Buffer<ArrayView> arrays_;
};

}  // namespace ashlar::detail
