#include "ashlar/driver/boundary_section.hpp"

#include "ashlar/driver/typed_inputs.hpp"
#include "ashlar/inputs/input_text.hpp"

namespace ashlar::detail {
namespace {

bool is_given(const InputValue& value) { return value.present() && !value.place().starts_with("default: "); }

// The place of `a` in the first Robin condition whose a and b differ in sign, if there is one. `wall` has
// been read, so it is well formed.
std::optional<std::string> wall_that_feeds_growth(const InputValue& wall) {
  std::vector<InputValue> parts;
  if (wall.is_list()) parts = wall.items();
  if (wall.is_map()) parts = {wall["lo"], wall["hi"], wall["then"], wall["else"]};
  for (const InputValue& part : parts) {
    if (auto found = wall_that_feeds_growth(part)) return found;
  }
  if (!wall.is_map() || !wall["robin"].present()) return std::nullopt;
  const Formula a = wall["robin"]["a"].formula_in_time();
  const Formula b = wall["robin"]["b"].formula_in_time();
  if (a.varies_in_space() || b.varies_in_space() || !(a({}, 0) * b({}, 0) < 0)) return std::nullopt;
  return a.name();
}

// The kinds of condition, without their values. The wall need not have been checked.
std::string kinds_of_wall(const YamlNode& wall) {
  if (wall.kind == YamlNode::Kind::scalar) return printable(trimmed(wall.text));
  const auto part = [&](const char* key) { return wall.find(key) ? kinds_of_wall(*wall.find(key)) : "?"; };
  if (wall.find("lo") || wall.find("hi")) return cat(part("lo"), '|', part("hi"));
  if (wall.find("where")) return cat("where(", part("then"), ',', part("else"), ')');
  const bool is_list = wall.kind == YamlNode::Kind::list;
  std::string kinds;
  for (const YamlNode& child : wall.children) {
    if (!kinds.empty()) kinds += is_list ? ',' : '+';
    kinds += is_list ? kinds_of_wall(child) : printable(child.key);
  }
  return is_list ? cat('[', kinds, ']') : kinds;
}

}  // namespace

std::string boundary_key(int axis) { return cat("boundary.", axis_name(axis)); }

BoundarySection::BoundarySection(const Inputs& inputs, const DeclaredAxes& declared, Comm comm)
    : inputs_(inputs), declared_(declared), comm_(std::move(comm)) {
  for (int axis = 0; axis < 3; ++axis) {
    const bool as_read = reads_as_periodic(input(axis));
    periodic_[axis] = declared[axis].value_or(as_read);
    if (periodic_[axis] == as_read || !is_given(input(axis))) continue;
    input(axis).fail(cat("this app ", as_read ? "has walls" : "is periodic", " in ", axis_name(axis),
                         ", so it ", as_read ? "cannot be periodic" : "takes no condition"));
  }
}

InputValue BoundarySection::input(int axis) const { return inputs_[boundary_key(axis)]; }

Walls BoundarySection::read(const Geometry& geom, int ncomp, const ReadAxis& read_axis) {
  Walls walls(geom);
  std::optional<std::string> growing;
  for (int axis = 0; axis < 3; ++axis) {
    if (periodic_[axis]) continue;
    if (has_walls(geom, axis) && reads_as_periodic(input(axis)))
      input(axis).fail(
          cat("needs a condition, since this app declares that ", axis_name(axis), " is not periodic"));
    read_axis(walls, axis, input(axis));
    if (!growing) growing = wall_that_feeds_growth(input(axis));
  }
  if (growing)
    warn(comm_, *growing + ": a and b differ in sign, so this wall feeds growth; n points out on both sides");
  std::erase_if(readings_, [](const Reading& old) { return old.settings.expired(); });
  readings_.push_back({ncomp, Access::data(walls)});
  return walls;
}

std::optional<Walls> BoundarySection::only_one_held(const Geometry& geom, int ncomp) const {
  std::optional<Walls> found;
  for (const Reading& reading : readings_) {
    if (reading.ncomp != ncomp || reading.settings.expired()) continue;
    if (found) return std::nullopt;
    found = Access::make<Walls>(geom, reading.settings.lock());
  }
  return found;
}

void BoundarySection::require_no_unread_walls() const {
  for (int axis = 0; axis < 3 && readings_.empty(); ++axis) {
    if (declared_[axis] && !periodic_[axis] && is_given(input(axis)))
      input(axis).fail("this app sets its own walls, so this would have no effect; leave it out");
  }
}

std::string describe_walls(const Inputs& inputs, const Geometry& geom) {
  std::string line = "walls:";
  for (int axis = 0; axis < 3; ++axis) {
    const std::string key = boundary_key(axis);
    line += cat(' ', axis_name(axis), '=');
    if (geom.is_flat(axis)) {
      line += "flat";
    } else if (geom.is_periodic(axis)) {
      line += "periodic";
    } else {
      line += reads_as_periodic(inputs[key]) ? "app" : kinds_of_wall(*as_typed(inputs, key));
    }
  }
  return line;
}

}  // namespace ashlar::detail
