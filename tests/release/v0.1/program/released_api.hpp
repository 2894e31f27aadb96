// The parts of a program that uses every name in the API reference of Ashlar 0.1, and what they share.
#pragma once

#include <ashlar/ashlar.hpp>

// The program spells every name without `ashlar::`, as most users do.
namespace released {

using namespace ashlar;

void indices_and_meshes(const Comm& comm);
void kernels_and_memory(const Comm& comm);
void fields_and_walls(const Comm& comm);
void solvers(const Comm& comm);
void inputs(const Comm& comm);
void files(const Comm& comm);
int app(int argc, char** argv);

using Read = const Array4<const double>&;
using Write = const Array4<double>&;
using Names = std::vector<std::string>;

inline void check(bool holds, const char* file = __builtin_FILE(), int line = __builtin_LINE()) {
  if (!holds) throw std::logic_error(std::string(file) + ':' + std::to_string(line) + ": the check failed");
}

inline bool near(double found, double expected, double tolerance = 1e-13) {
  return Kokkos::fabs(found - expected) <= tolerance * Kokkos::fmax(1.0, Kokkos::fabs(expected));
}

inline bool mentions(const std::string& text, const std::string& words) {
  return text.find(words) != std::string::npos;
}

/// Whether `work` throws an E whose message has `words`.
template <class E>
bool throws(const std::function<void()>& work, const std::string& words = "") {
  try {
    work();
  } catch (const E& error) {
    return mentions(error.what(), words);
  }
  return false;
}

/// 8 x 4 x 2 cells of side 1, from the origin.
inline Geometry brick(bool periodic) {
  return {Box(0, {7, 3, 1}), {0, 0, 0}, {8, 4, 2}, {periodic, periodic, periodic}};
}

inline Layout brick_layout(const Comm& comm) { return {BoxArray(brick(false).domain(), {4, 2, 2}), comm}; }

/// The value at `index` in the box that holds cell `within`, on every rank. It may be a ghost's.
inline double peek(const MultiFab& field, IntVect within, IntVect index, int comp = 0) {
  double value = 0;
  for (const MFIter& mfi : field.mfiter()) {
    if (!field.layout().boxes()[mfi.index()].contains(within)) continue;
    const auto u = field.const_array(mfi);
    value = ParallelReduce(
        Box(index, index), Max{}, KOKKOS_LAMBDA(int i, int j, int k) { return u(i, j, k, comp); });
  }
  return field.layout().comm().all_reduce(value, Sum{});
}

}  // namespace released
