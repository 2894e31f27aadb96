// Explicit Runge-Kutta steps of du/dt = f(u, t), for one field or several, each with its walls.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ashlar/stepping/stage_fields.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// Steps fields of any centrings in place. They must outlive it, and keep their shapes. All members are
/// collective.
class RungeKutta {
 public:
  enum class Method : std::uint8_t {
    ssp2,  ///< Heun's: second order, and strong-stability preserving at forward Euler's step
    ssp3,  ///< Shu and Osher's: third order, and likewise
    rk4,   ///< the classical one: fourth order
  };

  /// `fill` says which ghosts the right-hand side reads.
  struct Field {
    MultiFab& field;
    Walls walls;
    FillOptions fill{};
  };

  /// What a right-hand side works on. Each `field` is one that the RungeKutta was given.
  class Stage {
   public:
    double time() const { return stage_.time; }

    /// The field at this stage. Its ghosts are filled for `time()`, and those over no box are its own.
    const MultiFab& value(const MultiFab& field) const { return stepper_.work_for(field).input(stage_); }

    /// Its derivative in time, which has no ghosts. Every valid point must be set.
    MultiFab& rate(const MultiFab& field) const { return stepper_.work_for(field).slope(stage_); }

   private:
    friend RungeKutta;
    Stage(RungeKutta& stepper, const detail::RungeKuttaStage& stage) : stepper_(stepper), stage_(stage) {}

    RungeKutta& stepper_;
    detail::RungeKuttaStage stage_;
  };

  /// For each field it keeps two more, or three for `rk4`.
  RungeKutta(const std::vector<Field>& fields, Method method);
  RungeKutta(MultiFab& field, Walls walls, Method method, const FillOptions& fill = {})
      : RungeKutta({Field{field, std::move(walls), fill}}, method) {}

  /// Takes the fields from `time` to `time + dt`, and calls `rhs(const Stage&)` at each stage. For one field
  /// it may be `rhs(MultiFab& rate, const MultiFab& value, double time)`. Points on a Dirichlet wall end with
  /// its value at `time + dt`.
  template <class Rhs>
  void step(double time, double dt, const Rhs& rhs) {
    if constexpr (std::is_invocable_v<const Rhs&, MultiFab&, const MultiFab&, double>) {
      const MultiFab& field = only_field();
      take_stages(time, dt, [&](const Stage& stage) {
        std::invoke(rhs, stage.rate(field), stage.value(field), stage.time());
      });
    } else {
      static_assert(std::is_invocable_v<const Rhs&, const Stage&>,
                    "Ashlar: a right-hand side takes (const RungeKutta::Stage&), or (MultiFab& rate, const "
                    "MultiFab& value, double time)");
      take_stages(time, dt, std::cref(rhs));
    }
  }

  /// Takes the step, and then calls `accept`, which may look at the fields. It returns whether every rank
  /// accepted. If not, or if anything throws, each field has its old bits again, ghosts included. From the
  /// first call it keeps a copy of each.
  template <class Rhs>
  [[nodiscard]] bool try_step(double time, double dt, const Rhs& rhs, const std::function<bool()>& accept) {
    return keep_if([&] {
      step(time, dt, rhs);
      return accept();
    });
  }

 private:
  struct Part {
    detail::StageFields work;
    Walls walls;
    FillOptions fill;
    std::optional<MultiFab> saved{};
  };

  detail::StageFields& work_for(const MultiFab& field);
  const MultiFab& only_field() const;
  void require_same_shapes();
  void take_stages(double time, double dt, const std::function<void(const Stage&)>& rhs);
  bool keep_if(const std::function<bool()>& attempt);

  std::vector<Part> parts_;
  Method method_;
};

namespace detail {
/// The stages of one step from `time` to `time + dt`.
std::vector<RungeKuttaStage> stages_of(RungeKutta::Method method, double time, double dt);
}  // namespace detail

}  // namespace ashlar
