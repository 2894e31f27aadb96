// The values of formulas at the points of a wall, where kernels run.
#pragma once

#include <optional>
#include <vector>

#include "ashlar/expression/program.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar::detail {

/// The points of some faces of one wall, numbered one face after another.
struct WallPoints {
  WallPoints(const WallSide& side, std::vector<Box> boxes);

  std::int64_t size() const { return starts.back(); }
  IntVect index(std::int64_t point) const;
  RealVect position(std::int64_t point) const { return wall.position(index(point)); }

  /// Where walls meet, ghosts lie past the wall's end, and a formula need not make sense there. This is the
  /// nearest point that does not.
  std::int64_t nearest_inside(std::int64_t point) const;

  WallSide wall;
  std::vector<Box> faces;
  std::vector<std::int64_t> starts{0};  ///< of each face, and then their number
};

class WallSamples {
 public:
  /// A kernel's view of one formula's values.
  struct View {
    const double* values = nullptr;  ///< or null, if it does not vary along the wall
    double uniform = 0;

    KOKKOS_FUNCTION double operator[](std::int64_t point) const { return values ? values[point] : uniform; }
  };

  WallSamples(const std::vector<Formula>& formulas, const WallPoints& points);

  /// Samples the nth formula. Its values need not be finite.
  void update(int n, const WallPoints& points, double time);

  View view(int n) const { return {each_[n].values.data(), each_[n].uniform}; }

  /// `nearest_inside` of each point.
  const std::int64_t* inside() const { return inside_.data(); }

 private:
  struct Samples {
    Formula formula;
    std::optional<Program> program{};  // of an expression that varies along the wall
    Buffer<double> values{};
    double uniform = 0;
  };

  std::vector<Samples> each_;
  Buffer<double> coordinates_;
  Buffer<std::int64_t> inside_;
};

}  // namespace ashlar::detail
