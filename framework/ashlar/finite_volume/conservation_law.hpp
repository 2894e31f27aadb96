// A system du/dt + div F = S, stated by small lambdas.
#pragma once

#include "ashlar/check/capture_check.hpp"
#include "ashlar/core/error.hpp"
#include "ashlar/finite_volume/law_arguments.hpp"
#include "ashlar/finite_volume/limiters.hpp"

namespace ashlar {
namespace detail {

/// Stands for a lambda that was not given.
struct NotGiven {};

template <class F>
inline constexpr bool has_part = !std::is_same_v<F, NotGiven>;

template <int NComp, int NAxes, class Flux = NotGiven, class WaveSpeed = NotGiven, class Primitive = NotGiven,
          class Source = NotGiven, class Admissible = NotGiven, class Quasilinear = NotGiven,
          class Limiter = SlopeLimiter::MonotonisedCentral>
struct LawParts {
  static constexpr int ncomp = NComp;
  static constexpr int naxes = NAxes;

  Flux flux;
  WaveSpeed wave_speed;
  Primitive primitive;
  Source source;
  Admissible admissible;
  Quasilinear quasilinear;
  Limiter limiter;
  int reach = 1;
};

template <class Result, class F, class... Arguments>
inline constexpr bool is_kernel_of = [] {
  if constexpr (std::is_invocable_r_v<Result, const F&, Arguments...>) return check_kernel<F, Arguments...>();
  return false;
}();

}  // namespace detail

/// A law for `NComp` conserved variables, with fluxes along the first `NAxes` axes. Each member returns the
/// law with one more part, and only `flux` and `wave_speed` are required. The lambdas are kernels. They must
/// have no other effect, and may be called more than once for a point, or on states that are not admissible.
template <int NComp, int NAxes = 3, class Parts = detail::LawParts<NComp, NAxes>>
class ConservationLaw {
  static_assert(NComp >= 1 && NComp <= 32, "Ashlar: a ConservationLaw has 1 to 32 components");
  static_assert(NAxes >= 1 && NAxes <= 3, "Ashlar: a ConservationLaw has fluxes along 1, 2 or 3 axes");

 public:
  using State = Kokkos::Array<double, NComp>;
  using Face = detail::LawFace<NComp>;
  using Cell = detail::LawCell<NComp>;

  ConservationLaw() = default;

  /// What crosses a face in the direction of its axis, per area and time.
  template <class F>
  [[nodiscard]] auto flux(const F& f) const {
    static_assert(detail::is_kernel_of<State, F, const Face&>,
                  "Ashlar: a law's flux takes (const Law::Face&), and returns a Law::State");
    return with<0>(f);
  }

  /// The fastest signal along each axis. Signs are ignored.
  template <class F>
  [[nodiscard]] auto wave_speed(const F& f) const {
    static_assert(detail::is_kernel_of<RealVect, F, const Cell&>,
                  "Ashlar: a law's wave_speed takes (const Law::Cell&), and returns a RealVect");
    return with<1>(f);
  }

  /// The variables that are given slopes, and that all the other lambdas get. By default they are the
  /// conserved ones.
  template <class F>
  [[nodiscard]] auto primitive(const F& f) const {
    static_assert(detail::is_kernel_of<State, F, const State&>,
                  "Ashlar: a law's primitive takes (const Law::State& conserved), and returns a Law::State");
    return with<2>(f);
  }

  /// What a cell gains, per volume and time.
  template <class F>
  [[nodiscard]] auto source(const F& f) const {
    static_assert(detail::is_kernel_of<State, F, const Cell&>,
                  "Ashlar: a law's source takes (const Law::Cell&), and returns a Law::State");
    return with<3>(f);
  }

  /// Whether primitive variables are physical. Those that are not finite, or whose wave speed is not, never
  /// are.
  template <class F>
  [[nodiscard]] auto admissible(const F& f) const {
    static_assert(detail::is_kernel_of<bool, F, const State&>,
                  "Ashlar: a law's admissible takes (const Law::State&), and returns a bool");
    return with<4>(f);
  }

  /// A(w) dw, where the law in primitive variables is dw/dt + A(w) dw/dx = 0 along `axis`. It makes Hancock's
  /// half step cheaper, which otherwise calls the flux on each of a cell's faces.
  template <class F>
  [[nodiscard]] auto quasilinear(const F& f) const {
    static_assert(detail::is_kernel_of<State, F, const Cell&, const State&, int>,
                  "Ashlar: a law's quasilinear takes (const Law::Cell&, const Law::State& dw, int axis), and "
                  "returns a Law::State");
    return with<5>(f);
  }

  /// One of SlopeLimiter's, or your own. The default is MonotonisedCentral.
  template <class F>
  [[nodiscard]] auto limiter(const F& f) const {
    static_assert(detail::is_kernel_of<double, F, double, double>,
                  "Ashlar: a law's limiter takes (double behind, double ahead), and returns a double");
    return with<6>(f);
  }

  /// How many cells `Face::conserved` may go from the face, in any direction. The default is 1.
  [[nodiscard]] ConservationLaw reach(int cells) const {
    detail::require(cells >= 1 && cells <= 8, "ConservationLaw::reach: must be 1 to 8, and is ", cells);
    Parts parts = parts_;
    parts.reach = cells;
    return ConservationLaw(parts);
  }

 private:
  friend struct detail::Access;
  template <int, int, class>
  friend class ConservationLaw;

  explicit ConservationLaw(const Parts& parts) : parts_(parts) {}
  const Parts& data() const { return parts_; }

  template <int Place, class F>
  auto with(const F& f) const {
    const auto all = std::tie(parts_.flux, parts_.wave_speed, parts_.primitive, parts_.source,
                              parts_.admissible, parts_.quasilinear, parts_.limiter);
    return [&]<int... N>(std::integer_sequence<int, N...>) {
      return of_parts(std::get<(N == Place ? 1 : 0)>(std::tie(std::get<N>(all), f))...);
    }(std::make_integer_sequence<int, std::tuple_size_v<decltype(all)>>());
  }

  template <class... Each>
  auto of_parts(const Each&... each) const {
    using NewParts = detail::LawParts<NComp, NAxes, Each...>;
    return ConservationLaw<NComp, NAxes, NewParts>(NewParts{each..., parts_.reach});
  }

  Parts parts_{};
};

}  // namespace ashlar
