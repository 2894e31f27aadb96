// The conditions on a domain's walls, for each side and component.
#pragma once

#include <functional>
#include <memory>
#include <variant>
#include <vector>

#include "ashlar/expression/formula.hpp"
#include "ashlar/field/storage.hpp"
#include "ashlar/kernel/parallel_for.hpp"
#include "ashlar/mesh/geometry.hpp"

namespace ashlar {

enum class Side : std::uint8_t { lo, hi };

/// What a custom condition is told about the ghost whose value it returns.
struct WallPoint {
  IntVect ghost;
  IntVect mirror;  ///< the ghost's reflection in the wall
  int comp = 0;
  RealVect position;  ///< on the wall, between the two
  double time = 0;
};

/// The heat that enters a body through its wall, per area, where the wall itself is at T:
/// flux + h (ambient - T) + emissivity sigma (surroundings^4 - T^4). sigma is 5.670374419e-8 W / (m^2 K^4).
struct HeatTransfer {
  Formula flux = 0;
  Formula h = 0;
  Formula ambient = 0;
  Formula emissivity = 0;
  Formula surroundings = 0;
};

namespace detail {

inline bool has_walls(const Geometry& geom, int axis) {
  return !geom.is_periodic(axis) && !geom.is_flat(axis);
}

/// One side of a domain, as a field of one centring sees it.
struct WallSide {
  Geometry geom;
  IndexType type;
  int axis;
  Side side;

  KOKKOS_FUNCTION int outward() const { return side == Side::lo ? -1 : 1; }

  /// The valid index nearest the wall. Layer m lies m further out.
  KOKKOS_FUNCTION int last_inside() const {
    return side == Side::lo ? geom.domain().lo()[axis] : convert(geom.domain(), type).hi()[axis];
  }

  /// A ghost's index and its mirror's add up to this.
  KOKKOS_FUNCTION int mirror_sum() const { return 2 * last_inside() + outward() * (1 - type.nodal()[axis]); }

  KOKKOS_FUNCTION double distance_to_mirror(int layer) const {
    return (2 * layer - 1 + type.nodal()[axis]) * geom.cell_size()[axis];
  }

  /// `index` moved into the domain along periodic axes.
  KOKKOS_FUNCTION IntVect wrapped(IntVect index) const {
    const Box domain = geom.domain();
    const IntVect periods = coarsen(index - domain.lo(), domain.size());
    for (int along = 0; along < 3; ++along) {
      if (geom.is_periodic(along)) index[along] -= periods[along] * domain.size()[along];
    }
    return index;
  }

  /// The point on the wall in line with `wrapped(index)`.
  KOKKOS_FUNCTION RealVect position(const IntVect& index) const {
    RealVect point = geom.position(wrapped(index), type);
    point[axis] = side == Side::lo ? geom.lo()[axis] : geom.hi()[axis];
    return point;
  }
};

template <class T, class F>
struct CustomWallKernel {
  F f;
  WallSide wall;
  Array4<T> u;
  int comp;
  double time;

  KOKKOS_FUNCTION void operator()(int i, int j, int k) const {
    const IntVect ghost(i, j, k);
    const IntVect mirror = ghost.with(wall.axis, wall.mirror_sum() - ghost[wall.axis]);
    u(ghost, comp) = f(WallPoint{ghost, mirror, comp, wall.position(ghost), time}, Array4<const T>(u));
  }
};

struct RobinWall {
  Formula a, b, c;
  bool varies_in_time() const { return a.varies_in_time() || b.varies_in_time() || c.varies_in_time(); }
};

struct ExtrapolatedWall {
  int order;
};

/// It extrapolates in places, to the `order` there, and is `robin` where that is -1. Wherever it
/// extrapolates, `robin` is even. Where the order is `fixed_order`, the ghosts are `robin.c`.
struct SplitWall {
  RobinWall robin;
  Formula order;
  int highest_order;
  bool fixes_ghosts = false;
};

/// It is `transfer` where `is_thermal` is not 0, and `other` elsewhere.
struct ThermalWall {
  Formula is_thermal;
  HeatTransfer transfer;
  SplitWall other;
};

template <class T>
using CustomWall =
    std::function<void(const WallSide&, const Box& ghosts, const Array4<T>&, int comp, double time)>;

using WallRule = std::variant<RobinWall, ExtrapolatedWall, SplitWall, ThermalWall, CustomWall<double>,
                              CustomWall<float>, CustomWall<int>>;

}  // namespace detail

/// One condition. Take a ghost and its mirror image in the wall, a distance h apart: phi on the wall is their
/// mean, and dphi/dn is (ghost - mirror) / h, with n pointing out of the domain.
class Wall {
 public:
  /// a phi + b dphi/dn = c.
  static Wall robin(Formula a, Formula b, Formula c);
  /// phi = value.
  static Wall dirichlet(Formula value) { return robin(1, 0, std::move(value)); }
  /// dphi/dn = gradient.
  static Wall neumann(Formula gradient) { return robin(0, 1, std::move(gradient)); }
  /// ghost = mirror.
  static Wall even() { return neumann(0); }
  /// ghost = -mirror.
  static Wall odd() { return dirichlet(0); }
  /// Order 0 repeats the last point inside. Order 1 continues the line through the last two.
  static Wall extrapolate(int order);
  /// ghost = value, in every layer: the state outside, as at an inflow. Multigrid and Diffusion refuse it.
  static Wall fixed(Formula value);

  /// For a Diffusion, which knows the conductivity. `fill_boundary` and Multigrid refuse it.
  static Wall heat_transfer(HeatTransfer terms);

  /// `then` at the points of the wall where `condition` is not 0, and `otherwise` at the rest. Neither may be
  /// custom.
  static Wall where(const Formula& condition, const Wall& then, const Wall& otherwise);

  /// ghost = f(const WallPoint&, Array4<const T>), a kernel for fields of T. It may read points in line with
  /// the ghost, from the wall to its mirror.
  template <class T = double, class F>
  static Wall custom(const F& f) {
    detail::check_kernel<F, const WallPoint&, const Array4<const T>&>();
    return Wall(detail::CustomWall<T>([f](const detail::WallSide& wall, const Box& ghosts, const Array4<T>& u,
                                          int comp, double time) {
      detail::for_box(ghosts, detail::CustomWallKernel<T, F>{f, wall, u, comp, time}, "ashlar::custom_wall");
    }));
  }

 private:
  friend struct detail::Access;
  explicit Wall(detail::WallRule rule) : rule_(std::move(rule)) {}
  const detail::WallRule& data() const { return rule_; }

  detail::WallRule rule_;
};

namespace detail {
bool is_custom(const Wall& wall);

/// Whether it is `fixed`, in whole or part.
bool fixes_ghosts(const Wall& wall);

/// Any wall but a custom one, in the most general form.
ThermalWall as_thermal(const Wall& wall);
}  // namespace detail

/// A Geometry with its conditions, for `fill_boundary`. Every side that is not periodic needs one for every
/// component, unless its axis is flat and has no ghosts. Make it once, and alike on every rank: what it
/// evaluates is kept with it.
class Walls {
 public:
  explicit Walls(const Geometry& geom) : geom_(geom) {}

  /// One side, both sides of an axis, or every side that is not periodic. A later setting replaces an
  /// earlier.
  Walls& set(int axis, Side side, const Wall& wall, Components comps = {});
  Walls& set(int axis, const Wall& wall, Components comps = {});
  Walls& set(const Wall& wall, Components comps = {});

  /// The conditions of component `comp`, for a field that holds it alone. They apply to each of that field's
  /// components, and `WallPoint::comp` counts those.
  [[nodiscard]] Walls component(int comp) const;

  const Geometry& geometry() const { return geom_; }

  /// Whether any condition in force is, in whole or part, a `heat_transfer`.
  bool has_heat_transfer() const;

  /// The condition in force, or null.
  const Wall* find(int axis, Side side, int comp) const;

 private:
  friend struct detail::Access;

  struct Setting {
    int axis;
    Side side;
    Components comps;
    Wall wall;
  };
  struct Settings {
    std::vector<Setting> list;
    std::uint64_t serial;  // tells it from all others on this rank, past and present
  };

  Walls(const Geometry& geom, const std::shared_ptr<const void>& settings)
      : geom_(geom), settings_(std::static_pointer_cast<const Settings>(settings)) {}

  const std::shared_ptr<const Settings>& data() const { return settings_; }

  Geometry geom_;
  std::shared_ptr<const Settings> settings_ = std::make_shared<Settings>();  // replaced, never changed
};

namespace detail {

/// For a message: "the lo wall of x".
inline std::string wall_name(int axis, Side side) {
  return cat("the ", side == Side::lo ? "lo" : "hi", " wall of ", axis_name(axis));
}

/// The same conditions, for a finer level of the same domain.
inline Walls on_geometry(const Walls& walls, const Geometry& geom) {
  return Access::make<Walls>(geom, std::shared_ptr<const void>(Access::data(walls)));
}

}  // namespace detail

}  // namespace ashlar
