#include "ashlar/inputs/boundary_inputs.hpp"

#include <algorithm>

#include "ashlar/core/error.hpp"

namespace ashlar {
namespace {

bool is_by_side(const InputValue& value) {
  return value.is_map() && (value["lo"].present() || value["hi"].present());
}

bool is_heat_transfer(const InputValue& value) {
  return value.is_map() &&
         (value["flux"].present() || value["convection"].present() || value["radiation"].present());
}

Wall read_heat_transfer(const InputValue& value) {
  for (const char* kind : {"dirichlet", "neumann", "robin", "extrapolate"}) {
    if (value[kind].present())
      value.fail(detail::cat("flux, convection and radiation add to each other, but not to ", kind,
                             "; to give each a part of the wall, use where"));
  }
  HeatTransfer terms;
  if (value["flux"].present()) terms.flux = value["flux"].formula_in_time();
  if (const InputValue convection = value["convection"]; convection.present()) {
    convection.allow_only({"h", "ambient"});
    terms.h = convection["h"].formula_in_time();
    terms.ambient = convection["ambient"].formula_in_time();
  }
  if (const InputValue radiation = value["radiation"]; radiation.present()) {
    radiation.allow_only({"emissivity", "ambient"});
    terms.emissivity = radiation["emissivity"].formula_in_time();
    terms.surroundings = radiation["ambient"].formula_in_time();
  }
  return Wall::heat_transfer(terms);
}

Wall read_condition(const InputValue& value, std::string other_words, std::vector<std::string> other_keys,
                    bool is_thermal) {
  if (is_thermal && value.is("insulated")) return Wall::even();
  if (is_thermal)
    other_words +=
        "insulated, {flux: q}, {convection: {h: v, ambient: v}}, {radiation: {emissivity: v, ambient: v}}, ";
  if (value.is("even")) return Wall::even();
  if (value.is("odd")) return Wall::odd();
  if (value.is("periodic"))
    value.fail("an axis is periodic on both sides and for all components, or not at all");
  if (!value.is_map()) {
    value.fail("expected periodic, " + other_words +
               "even, odd, {dirichlet: v}, {neumann: v}, {robin: {a: v, b: v, c: v}}, "
               "{extrapolate: order} or {where: v, then: ..., else: ...}");
  }
  if (is_thermal) {
    value.allow_only({"dirichlet", "flux", "convection", "radiation", "neumann", "robin", "extrapolate",
                      "where", "then", "else"});
    if (is_heat_transfer(value)) return read_heat_transfer(value);
  }
  other_keys.insert(other_keys.end(),
                    {"dirichlet", "neumann", "robin", "extrapolate", "where", "then", "else"});
  value.allow_only(other_keys);
  int given = 0;
  for (const char* kind : {"dirichlet", "neumann", "robin", "extrapolate"})
    given += value[kind].present() ? 1 : 0;
  if (given != 1) value.fail(detail::cat("a wall takes one condition, and has ", given));
  if (value["dirichlet"].present()) return Wall::dirichlet(value["dirichlet"].formula_in_time());
  if (value["neumann"].present()) return Wall::neumann(value["neumann"].formula_in_time());
  if (value["extrapolate"].present())
    return Wall::extrapolate(static_cast<int>(value["extrapolate"].integer(0, 1)));
  const InputValue robin = value["robin"];
  robin.allow_only({"a", "b", "c"});
  return Wall::robin(robin["a"].formula_in_time(), robin["b"].formula_in_time(),
                     robin["c"].formula_in_time());
}

// A flat axis carries no flux, so a condition that would drive one must not pass unnoticed.
bool drives_flux(const Wall& wall) {
  using detail::is_zero;
  if (detail::fixes_ghosts(wall)) return true;
  if (const auto* thermal = std::get_if<detail::ThermalWall>(&detail::Access::data(wall))) {
    const HeatTransfer& terms = thermal->transfer;
    return !(is_zero(terms.flux) && is_zero(terms.h) && is_zero(terms.emissivity));
  }
  const auto* robin = std::get_if<detail::RobinWall>(&detail::Access::data(wall));
  return robin != nullptr && !(is_zero(robin->a) && is_zero(robin->c));
}

// Reads the conditions on one axis: one for all components, or one for each.
struct SideReader {
  const Geometry& geom;
  int axis;
  int ncomp;
  const std::vector<WallWord>& words;
  const std::vector<WallKey>& keys;
  bool is_thermal;

  std::vector<Wall> read(const InputValue& value, bool in_a_list = false) const {
    std::vector<Wall> each;
    std::string other_words;
    for (const auto& [word, meaning] : words) {
      if (in_a_list) break;
      other_words += word + ", ";
      for (int comp = 0; comp < ncomp && value.is(word); ++comp) each.push_back(meaning(axis, comp));
      if (!each.empty()) return each;
    }
    std::vector<std::string> other_keys;
    for (const WallKey& key : keys) {
      if (in_a_list) break;
      other_keys.push_back(key.key);
      other_words += '{' + key.key + ": ...}, ";
      if (value.is_map() && value[key.key].present()) return read_keyed(key, value);
    }
    if (value.is_map() && (value["where"].present() || value["then"].present() || value["else"].present()))
      return read_split(value, in_a_list);
    if (value.is_list() && !in_a_list) return read_list(value);
    each.push_back(read_condition(value, other_words, other_keys, is_thermal));
    refuse_if_flat(value, each);
    return each;
  }

  void refuse_if_flat(const InputValue& value, const std::vector<Wall>& each) const {
    if (!geom.is_flat(axis) || std::ranges::none_of(each, drives_flux)) return;
    value.fail(detail::cat(detail::axis_name(axis),
                           " is flat (one cell long), so this would have no effect; ",
                           "make it periodic or {neumann: 0}, or give the axis 2 cells or more"));
  }

  std::vector<Wall> read_keyed(const WallKey& key, const InputValue& value) const {
    value.allow_only({key.key});
    std::vector<Wall> each = key.read(axis, value[key.key]);
    detail::require(std::ssize(each) == ncomp, "WallKey: ", key.key, " gave ", each.size(),
                    " condition(s) for ", ncomp, " component(s)");
    refuse_if_flat(value, each);
    return each;
  }

  std::vector<Wall> read_list(const InputValue& value) const {
    const std::vector<InputValue> conditions = value.items();
    if (std::ssize(conditions) != ncomp) {
      value.fail(detail::cat("a list holds one condition for each of ", ncomp, " component(s), and this has ",
                             conditions.size(), "; for the two sides write {lo: ..., hi: ...}"));
    }
    std::vector<Wall> each;
    each.reserve(conditions.size());
    for (const InputValue& condition : conditions) each.push_back(read(condition, /*in_a_list=*/true)[0]);
    return each;
  }

  std::vector<Wall> read_split(const InputValue& value, bool in_a_list) const {
    value.allow_only({"where", "then", "else"});
    const Formula condition = value["where"].formula_in_time();
    const auto read_part = [&](const InputValue& part) {
      if (!part.present()) part.fail("is required: a split wall is {where: ..., then: ..., else: ...}");
      return read(part, in_a_list);
    };
    const std::vector<Wall> then = read_part(value["then"]);
    const std::vector<Wall> otherwise = read_part(value["else"]);
    std::vector<Wall> each;
    for (std::size_t n = 0; n < std::max(then.size(), otherwise.size()); ++n)
      each.push_back(Wall::where(condition, then[n % then.size()], otherwise[n % otherwise.size()]));
    return each;
  }
};

void read_side(Walls& walls, Side side, const InputValue& value, const SideReader& reader) {
  if (!value.present()) value.fail("is required, since the axis's other side has a condition");
  const std::vector<Wall> each = reader.read(value);
  const bool is_for_all = each.size() == 1 && !value.is_list();
  for (int comp = 0; comp < std::ssize(each); ++comp)
    walls.set(reader.axis, side, each[comp], is_for_all ? Components() : Components(comp));
}

void read_axis(Walls& walls, const InputValue& value, const SideReader& reader) {
  if (reads_as_periodic(value)) return;
  read_side(walls, Side::lo, is_by_side(value) ? value["lo"] : value, reader);
  read_side(walls, Side::hi, is_by_side(value) ? value["hi"] : value, reader);
}

}  // namespace

bool reads_as_periodic(const InputValue& axis) {
  if (!is_by_side(axis)) return !axis.present() || axis.is("periodic");
  axis.allow_only({"lo", "hi"});
  return axis["lo"].is("periodic") && axis["hi"].is("periodic");
}

void read_walls(Walls& walls, int axis, const InputValue& value, int ncomp,
                const std::vector<WallWord>& words, const std::vector<WallKey>& keys) {
  read_axis(walls, value, {walls.geometry(), axis, ncomp, words, keys, /*is_thermal=*/false});
}

void detail::read_thermal_walls(Walls& walls, int axis, const InputValue& value) {
  const std::vector<WallWord> no_words;
  const std::vector<WallKey> no_keys;
  read_axis(walls, value, {walls.geometry(), axis, 1, no_words, no_keys, /*is_thermal=*/true});
}

}  // namespace ashlar
