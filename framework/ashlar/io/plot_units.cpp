#include "ashlar/io/plot_units.hpp"

#include <algorithm>
#include <array>

#include "ashlar/inputs/input_text.hpp"
#include "ashlar/io/yt_unit.hpp"

namespace ashlar::detail {
namespace {

struct BaseUnit {
  const char* name;
  int PlotQuantity::* power;
  const char* si;
  const char* cgs;
};

constexpr std::array<BaseUnit, 3> base_units = {{{"mass", &PlotQuantity::mass, "kg", "g"},
                                                 {"length", &PlotQuantity::length, "m", "cm"},
                                                 {"time", &PlotQuantity::time, "s", "s"}}};

std::string given_unit(const std::string& key, const PlotOptions& options) {
  const auto found = options.units.find(key);
  return found == options.units.end() ? "" : found->second;
}

std::optional<YtUnit> yt_base_unit(const char* base, const PlotOptions& options) {
  const std::optional<YtUnit> unit = yt_unit(given_unit(base, options));
  return unit && unit->base == base ? unit : std::nullopt;
}

const char* assumed_unit(const BaseUnit& base, const PlotOptions& options) {
  const bool is_cgs = given_unit("length", options) == "cm" || given_unit("mass", options) == "g";
  return is_cgs ? base.cgs : base.si;
}

// Such as "kg/(m s^2)". Empty unless each base unit that it needs is given.
std::string derived_unit(const PlotQuantity& quantity, const PlotOptions& options) {
  std::string above, below;
  for (const BaseUnit& base : base_units) {
    const int power = quantity.*base.power;
    if (power == 0) continue;
    const std::string text = given_unit(base.name, options);
    if (text.empty()) return "";
    const bool is_one_word = text.find_first_of(" */^0123456789") == std::string::npos;
    std::string& side = power > 0 ? above : below;
    side += cat(side.empty() ? "" : " ", is_one_word ? text : cat('(', text, ')'),
                std::abs(power) == 1 ? "" : cat('^', std::abs(power)));
  }
  if (below.empty()) return above;
  return cat(above.empty() ? "1" : above, '/',
             below.find(' ') == std::string::npos ? below : cat('(', below, ')'));
}

}  // namespace

void add_unit_texts(hid_t file, const std::vector<std::string>& names, const PlotOptions& options) {
  std::map<std::string, std::string> units;
  for (const BaseUnit& base : base_units) units[base.name] = given_unit(base.name, options);
  for (const std::string& name : names) {
    std::string& text = units.emplace(name, given_unit(name, options)).first->second;
    if (text.empty() && options.quantities.contains(name))
      text = derived_unit(options.quantities.at(name), options);
  }
  std::erase_if(units, [](const auto& entry) { return entry.second.empty(); });
  if (units.empty()) return;
  const h5::Handle group = h5::group(file, "ashlar/units");
  for (const auto& [key, text] : units)
    h5::write_attribute(group, key.c_str(), h5::text_type(text, H5T_CSET_UTF8), {}, text.data());
}

void add_yt_base_units(hid_t file, const PlotOptions& options) {
  if (std::ranges::all_of(options.units, [](const auto& entry) { return entry.second.empty(); })) return;
  const h5::Handle group = h5::group(file, "dataset_units");
  for (const BaseUnit& base : base_units) {  // yt needs all three.
    const YtUnit unit = yt_base_unit(base.name, options).value_or(YtUnit{1, assumed_unit(base, options), ""});
    const std::string name = cat(base.name, "_unit");
    h5::write_dataset(group, name.c_str(), h5::type_of<double>(), {}, &unit.factor);
    h5::attribute(h5::open(group, name), "unit", unit.symbols);
  }
}

std::string yt_unit_of(const std::string& name, const PlotOptions& options) {
  if (const std::string text = given_unit(name, options); !text.empty()) {
    const std::optional<YtUnit> unit = yt_unit(text);
    if (!unit || unit->symbols.empty()) return "";
    return unit->factor == 1 ? unit->symbols : cat(unit->factor, '*', unit->symbols);
  }
  if (!options.quantities.contains(name)) return "";
  std::string product;
  for (const BaseUnit& base : base_units) {
    const int power = options.quantities.at(name).*base.power;
    const std::optional<YtUnit> unit = yt_base_unit(base.name, options);
    const std::string symbol = unit && unit->factor == 1 ? unit->symbols : cat("code_", base.name);
    if (power != 0) product += cat(product.empty() ? "" : "*", symbol, "**", power);
  }
  return product;
}

std::string yt_unit_warning(const std::string& key, const PlotOptions& options) {
  const std::string text = given_unit(key, options);
  if (text.empty() || !options.views) return "";
  for (const BaseUnit& base : base_units) {
    if (key != base.name || yt_base_unit(base.name, options)) continue;
    return cat(excerpt(text), " is not a known unit of ", key, ", so yt will take ",
               assumed_unit(base, options));
  }
  const std::optional<YtUnit> unit = yt_unit(text);
  if (!unit) return cat(excerpt(text), " is not a known unit, so yt will not be given it");
  if (cat('*', unit->symbols, '*').find("*C*") == std::string::npos) return "";
  return cat("yt takes the C in ", excerpt(text), " for coulombs; for Celsius write degC, or K in a product");
}

}  // namespace ashlar::detail
