// Many steps of one stencil, several in each pass through memory.
#pragma once

#include "ashlar/stencil/gpu_march.hpp"
#include "ashlar/stencil/gpu_step.hpp"
#include "ashlar/stencil/host_pass.hpp"
#include "ashlar/stencil/stencil_engine.hpp"

namespace ashlar {

/// Steps a cell-centred field with a kernel that maps a Neighbourhood to its cell's new value. Ghosts are
/// filled as needed, and the result has the bits of single steps whatever the number of steps in a pass.
///
/// The boxes must cover the domain, and the field must outlive the Stencil. It is given as many ghosts as a
/// pass needs, and its storage changes at each `advance`, so an Array4 of it does not last across one. All
/// members but the getters are collective.
template <int Radius, int NComp = 1, int NCoef = 0, int NFace = 0>
class Stencil {
 public:
  using Point = Neighbourhood<Radius, NComp, NCoef, NFace>;

  /// `Walls(geom)` serves for a periodic domain. The Stencil takes the coefficients over, if NCoef asks for
  /// any. Beyond a wall they are the mirror image of those inside. It makes those on faces, if NFace asks
  /// for any, and they start at 0.
  Stencil(MultiFab& field, const Walls& walls, const StencilOptions& options = {},
          std::optional<MultiFab> coefficients = std::nullopt)
      : engine_(shape, field, walls, std::move(coefficients), options) {}

  /// Takes `steps` steps. `kernel(const Point&)` returns a double, or a Kokkos::Array of NComp. It must have
  /// no other effect, and be safe on any values: it also runs on cells whose results are thrown away.
  template <class F>
  void advance(std::int64_t steps, const F& kernel, const Label& label = Label::here()) {
    advance(steps, StepTimes(), kernel, label);
  }

  /// The same, for walls that vary in time and kernels that ask for it.
  template <class F>
  void advance(std::int64_t steps, const StepTimes& time_at, const F& kernel,
               const Label& label = Label::here()) {
    detail::check_kernel<F, const Point&>();
    const auto launcher = [&](const detail::Pass& pass, const detail::Buffer<double>& scratch) {
      if constexpr (detail::has_gpu) {
        if (detail::on_gpu()) return launch_on_gpu<detail::max_gpu_steps>(pass, kernel, label);
      }
      const auto plane = [&](const detail::PlaneStep& step) { detail::step_plane<Point>(kernel, step); };
      detail::run_host_pass(pass, shape, std::ref(plane), scratch, label);
    };
    engine_.advance(steps, std::ref(launcher), time_at);
  }

  /// Calls `update` to change the coefficients' valid cells, and then fills their ghosts.
  void update_coefficients(const std::function<void(MultiFab& coefficients)>& update) {
    engine_.coefficients().update_cells(update);
  }

  /// The same for the faces across each axis that is not flat. Where two boxes or the two ends of a periodic
  /// axis share a face, it gets one value, as in `fill_boundary`.
  void update_face_coefficients(const std::function<void(int axis, MultiFab& faces)>& update) {
    engine_.coefficients().update_faces(update);
  }

  /// Left to choose, it may time the kernel both ways, once, and then drop to single steps. This does so now,
  /// rather than at the first `advance`. It evaluates the walls at `time`, and takes no step.
  template <class F>
  void choose_steps_per_pass(double time, const F& kernel, const Label& label = Label::here()) {
    advance(0, [time](std::int64_t) { return time; }, kernel, label);
  }

  int steps_per_pass() const { return engine_.choice().steps; }

  /// Why it takes that many, in a few words.
  const std::string& reason() const { return engine_.choice().reason; }

 private:
  static constexpr detail::StencilShape shape{Radius, NComp, NCoef, NFace};

  template <int Steps, class F>
  static void launch_on_gpu(const detail::Pass& pass, const F& kernel, const Label& label) {
    if constexpr (Steps == 1) {
      const auto launch = [&](const auto& step) {
        detail::launch_groups<detail::block_threads, shape.is_light() ? 4 : 0>(label, pass.work.count, step);
      };
      if (pass.varies[0] == 0) return launch(detail::GpuStep<Point, 0, false, F>{pass, kernel});
      if (pass.ghost_targets.table == nullptr)
        return launch(detail::GpuStep<Point, 1, false, F>{pass, kernel});
      launch(detail::GpuStep<Point, 1, true, F>{pass, kernel});
    } else if (pass.steps < Steps) {
      launch_on_gpu<Steps - 1>(pass, kernel, label);
    } else {
      using enum detail::Span;
      switch (detail::span_of(pass.varies)) {
        case xyz:
          return detail::launch_march<Point, detail::march_shape(shape, Steps, xyz)>(pass, kernel, label);
        case xy:
          return detail::launch_march<Point, detail::march_shape(shape, Steps, xy)>(pass, kernel, label);
        case xz:
          return detail::launch_march<Point, detail::march_shape(shape, Steps, xz)>(pass, kernel, label);
      }
    }
  }

  detail::StencilEngine engine_;
};

}  // namespace ashlar
