#include "ashlar/diffusion/thin_features.hpp"

#include <algorithm>
#include <cmath>

#include "ashlar/diffusion/formula_reduction.hpp"
#include "ashlar/expression/graph.hpp"

namespace ashlar::detail::diffusion {

// Values that are not finite count as 0. The centres' are refused elsewhere.
struct Magnitude {
  KOKKOS_FORCEINLINE_FUNCTION double operator()(double value) const {
    const double size = Kokkos::fabs(value);
    return size <= std::numeric_limits<double>::max() ? size : 0;
  }
};

struct SurveyTerms {
  KOKKOS_FORCEINLINE_FUNCTION std::tuple<double, double, double, double> operator()(double value) const {
    const double size = Magnitude{}(value);
    const double inverse = size > 0x1p-900 ? 1 / size : 0;
    return {size, inverse, size, size};
  }
};

namespace {

struct Survey {
  double sum = 0;
  double sum_of_inverses = 0;
  double least = std::numeric_limits<double>::infinity();
  double greatest = 0;

  void add(const DeviceFormula& formula, const MultiFab& phi, const Geometry& geom, double weight,
           int scatter = 0) {
    const auto [sizes, inverses, its_least, its_greatest] =
        reduce_formula<ReduceOps<Sum, Sum, Min, Max>, SurveyTerms>(formula, 0, phi, {geom, scatter},
                                                                   "ashlar::thin_features");
    *this = {sum + weight * sizes, sum_of_inverses + weight * inverses, std::min(least, its_least),
             std::max(greatest, its_greatest)};
  }
};

struct Integral {
  double sum = 0;

  void add(const DeviceFormula& formula, const MultiFab& phi, const Geometry& geom, double weight) {
    sum += weight * reduce_formula<Sum, Magnitude>(formula, 0, phi, {geom}, "ashlar::thin_features");
  }
};

// At the centres, and along each cell's diagonal by Simpson's three-eighths rule.
template <class Findings>
std::pair<Findings, Findings> survey(const DeviceFormula& formula, const MultiFab& phi,
                                     const Geometry& geom) {
  Findings centres;
  centres.add(formula, phi, geom, 1);
  Findings between;
  for (const auto& [offset, weight] : {std::pair{near_the_face, 1.0 / 8}, {1.0 / 6, 3.0 / 8}}) {
    for (const double by : {-offset, offset}) between.add(formula, phi, shifted(geom, {by, by, by}), weight);
  }
  return {centres, between};
}

bool differ(double a, double b) { return std::abs(a - b) > 0.1 * std::max(a, b); }

}  // namespace

double share_at_centres(const Formula& load, const MultiFab& phi, const Geometry& geom) {
  const auto [centres, between] = survey<Integral>(DeviceFormula(load, phi.layout(), geom), phi, geom);
  return centres.sum == between.sum ? 1 : std::min(centres.sum / std::max(between.sum, 0x1p-1022), 1e4);
}

bool lies_outside(const Formula& load, const MultiFab& phi, const Geometry& geom) {
  if (!Access::data(load)->arrays().empty()) return false;
  const DeviceFormula formula(load, phi.layout(), geom);
  Survey inside;
  inside.add(formula, phi, geom, 1);
  Survey wider;
  for (const double by : {-2, 2}) wider.add(formula, phi, shifted(geom, {by, by, by}), 1);
  return inside.greatest > 0 && wider.greatest > 2 * inside.greatest;
}

// A layer crosses many cells, so one of them samples it however thin it is. A small grid gets more rounds.
bool has_a_thin_part(const Formula& material, const MultiFab& phi, const Geometry& geom) {
  const DeviceFormula formula(material, phi.layout(), geom);
  auto [centres, between] = survey<Survey>(formula, phi, geom);
  const auto rounds = std::clamp<std::int64_t>((1 << 16) / geom.domain().num_points(), 1, 256);
  for (int round = 1; round <= rounds; ++round) between.add(formula, phi, geom, 0, round);
  return differ(centres.sum, between.sum) || differ(centres.sum_of_inverses, between.sum_of_inverses) ||
         between.least < centres.least / 1.25 || between.greatest > 1.25 * centres.greatest;
}

}  // namespace ashlar::detail::diffusion
