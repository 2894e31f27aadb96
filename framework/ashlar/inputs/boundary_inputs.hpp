// Wall conditions as an input file spells them.
#pragma once

#include "ashlar/inputs/inputs.hpp"
#include "ashlar/walls/walls.hpp"

namespace ashlar {

/// Whether `axis`, the value of a key such as boundary.x, says that the axis is periodic.
bool reads_as_periodic(const InputValue& axis);

/// A condition that an app names, such as `reflect` for a flow: what it means for each component on each
/// axis.
struct WallWord {
  std::string word;
  std::function<Wall(int axis, int comp)> meaning;
};

/// One that takes values, such as `{inflow: {density: 8}}`. `read` gets what follows the key, and returns a
/// condition for each component.
struct WallKey {
  std::string key;
  std::function<std::vector<Wall>(int axis, const InputValue& value)> read;
};

/// Sets the walls of one axis from `value`: one condition, or `{lo: ..., hi: ...}`. A condition is `even`,
/// `odd`, `{dirichlet: v}`, `{neumann: v}`, `{robin: {a: v, b: v, c: v}}` or `{extrapolate: order}`, and a
/// list of `ncomp` of them gives each component its own. One of `words` or `keys` stands for such a list.
/// `{where: v, then: ..., else: ...}` splits a side between any two of these.
void read_walls(Walls& walls, int axis, const InputValue& value, int ncomp,
                const std::vector<WallWord>& words = {}, const std::vector<WallKey>& keys = {});

namespace detail {
/// The same for one temperature. A condition may also be `insulated`, or any of `flux`, `convection` and
/// `radiation`.
void read_thermal_walls(Walls& walls, int axis, const InputValue& value);
}  // namespace detail

}  // namespace ashlar
