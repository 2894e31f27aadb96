// How a FiniteVolume takes its steps.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace ashlar {

struct FiniteVolumeOptions {
  enum class Method : std::uint8_t {
    hancock,  ///< MUSCL-Hancock: second order in one stage, up to a Courant number of 1
    ssp2,     ///< Heun's Runge-Kutta: two stages, up to a Courant number of 1/2
    ssp3,     ///< Shu and Osher's: three stages, and likewise
  };

  Method method = Method::hancock;

  /// Whether the wave speeds beyond the walls limit every step. If not, `Driver::loop` minds them only in a
  /// step that has met a state which is not admissible.
  bool walls_limit_every_step = true;

  /// For an error: what is wrong with these primitive variables, such as `pressure is -2`.
  std::function<std::string(std::span<const double> primitive)> describe_state{};
};

}  // namespace ashlar
