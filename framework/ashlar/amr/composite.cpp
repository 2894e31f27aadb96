#include "ashlar/amr/composite.hpp"

#include <cmath>

#include "ashlar/field/reductions.hpp"
#include "ashlar/mesh/cover.hpp"
#include "ashlar/walls/probe.hpp"

namespace ashlar {
namespace detail {
namespace {

struct ThreeOfComponent {
  int n;
  KOKKOS_FUNCTION std::tuple<double, double, double> operator()(int i, int j, int k,
                                                                const Array4<const double>& u) const {
    return {u(i, j, k, n), u(i, j, k, n), u(i, j, k, n)};
  }
};

struct Magnitude {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION T operator()(int i, int j, int k, const Array4<const T>& u) const {
    return Kokkos::fabs(u(i, j, k));
  }
};

struct ProductOfTwo {
  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION double operator()(int i, int j, int k, const Array4<const T>& x,
                                                const Array4<const T>& y) const {
    return static_cast<double>(x(i, j, k)) * y(i, j, k);
  }
};

struct MarkUncovered {
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<int>& mask) const { mask(i, j, k) = 1; }
};

struct CopyComponent {
  int n;
  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& to,
                                  const Array4<const double>& from) const {
    to(i, j, k) = from(i, j, k, n);
  }
};

// Whether the level has the centres on each side of the point, or the wall in place of one.
bool surrounds(const FieldLevel& level, const RealVect& point) {
  const Geometry& geom = level.geom;
  const Box domain = geom.domain();
  IntVect lo = domain.lo();
  IntVect hi = lo;
  for (int axis = 0; axis < 3; ++axis) {
    const double centres = (point[axis] - geom.lo()[axis]) / geom.cell_size()[axis] - 0.5;
    if (!(centres >= -1 && centres <= domain.size()[axis])) return false;
    if (geom.is_flat(axis)) continue;
    lo[axis] += static_cast<int>(std::floor(centres));
    hi[axis] += static_cast<int>(std::ceil(centres));
  }
  const IntVect period = Periodicity(geom).period();
  const Box cells = intersect(Box(lo, hi), grow(domain, min(period, 1)));
  return uncovered_points(level.field.layout().boxes(), cells, period).empty();
}

}  // namespace

Cover cover_of(const std::vector<FieldLevel>& levels, int level) {
  require(level >= 0 && level < std::ssize(levels), "there is no level ", level, " among ", levels.size());
  if (level + 1 == std::ssize(levels)) return {};
  return {levels[level + 1].field.layout(), ratio_between(levels[level].geom, levels[level + 1].geom)};
}

const WorkTable& uncovered_table(const FieldShape& shape, const Cover& cover) {
  if (!cover.finer) return grown_table(shape, 0);
  const auto make = [&] {
    std::vector<Region> regions;
    for (int local = 0; local < shape.num_local(); ++local) {
      for (const Box& piece :
           uncovered_points(cover.finer->boxes(), refine(shape.validbox(local), cover.ratio), 0))
        regions.push_back({coarsen(piece, cover.ratio), local});
    }
    return std::make_shared<WorkTable>(regions);
  };
  return *shape.cache().get<WorkTable>(cache_key("not covered", cover.ratio), make,
                                       Access::data(*cover.finer));
}

double uncovered_sum(const MultiFab& field, int comp, const Cover& cover) {
  return reduce_uncovered<Sum>(std::tie(field), cover, ComponentOf<double>{comp}, "ashlar::uncovered_sum");
}

ValueRange uncovered_range(const MultiFab& field, const Cover& cover) {
  const auto extreme = [&]<class Op>(Op /*op*/) {
    return reduce_uncovered<Op>(std::tie(field), cover, ComponentOf<double>{0}, "ashlar::uncovered_range");
  };
  return {extreme(Min{}), extreme(Max{})};
}

template <class T>
double uncovered_norm_inf(const FabArray<T>& field, const Cover& cover) {
  if (!cover.finer) return norm_inf(field, 0);
  return Max{}(reduce_uncovered<Max>(std::tie(field), cover, Magnitude{}, "ashlar::uncovered_norm"), T{0});
}

template <class T>
double uncovered_dot(const FabArray<T>& x, const FabArray<T>& y, const Cover& cover) {
  if (!cover.finer) return dot(x, y, 0);
  return reduce_uncovered<Sum>(std::tie(x, y), cover, ProductOfTwo{}, "ashlar::uncovered_dot");
}

template double uncovered_norm_inf(const FabArray<float>&, const Cover&);
template double uncovered_norm_inf(const MultiFab&, const Cover&);
template double uncovered_dot(const FabArray<float>&, const FabArray<float>&, const Cover&);
template double uncovered_dot(const MultiFab&, const MultiFab&, const Cover&);

std::optional<std::pair<double, IntVect>> uncovered_peak(const MultiFab& field, int comp,
                                                         const Cover& cover) {
  if (!cover.finer && field.layout().boxes().size() > 0) {
    const auto [value, cell] = max_location(field, comp);
    return {{value, cell}};
  }
  constexpr double none = -std::numeric_limits<double>::infinity();
  MultiFab shown = MultiFab::scratch(field.layout(), 1, 0);
  shown.set(none);
  for_uncovered(std::tie(shown, field), cover, CopyComponent{comp}, "ashlar::uncovered_peak");
  if (shown.max() == none) return std::nullopt;
  const auto [value, cell] = max_location(shown);
  return {{value, cell}};
}

}  // namespace detail

CompositeStats composite_stats(const std::vector<FieldLevel>& levels, int comp) {
  CompositeStats all{Min::identity<double>, Max::identity<double>, 0};
  double volume = 1;
  for (int level = 0; level < std::ssize(levels); ++level) {
    const MultiFab& field = levels[level].field;
    detail::storage(field).checked(comp, "composite_stats");
    const detail::Cover cover = detail::cover_of(levels, level);
    const auto [least, greatest, sum] = detail::reduce_uncovered<ReduceOps<Min, Max, Sum>>(
        std::tie(field), cover, detail::ThreeOfComponent{comp}, "ashlar::composite_stats");
    all = {Min{}(all.min, least), Max{}(all.max, greatest), all.sum + volume * sum};
    volume /= static_cast<double>(cover.ratio.product());
  }
  return all;
}

CompositePeak composite_peak(const std::vector<FieldLevel>& levels, int comp) {
  CompositePeak peak{Max::identity<double>, {}};
  for (int level = 0; level < std::ssize(levels); ++level) {
    detail::storage(levels[level].field).checked(comp, "composite_peak");
    const auto own = detail::uncovered_peak(levels[level].field, comp, detail::cover_of(levels, level));
    if (own && (own->first > peak.value || std::isnan(own->first)))
      peak = {own->first, levels[level].geom.position(own->second)};
  }
  return peak;
}

FabArray<int> uncovered_mask(const std::vector<FieldLevel>& levels, int level) {
  const detail::Cover cover = detail::cover_of(levels, level);
  FabArray<int> mask(levels[level].field.layout(), 1, 0);
  detail::for_uncovered(std::tie(mask), cover, detail::MarkUncovered{}, "ashlar::uncovered_mask");
  return mask;
}

std::vector<double> probe(const std::vector<FieldLevel>& levels, const Walls& walls, double time,
                          const std::vector<RealVect>& points) {
  detail::require(!levels.empty(), "probe: there are no levels");
  std::vector<std::vector<std::size_t>> places(levels.size());
  for (std::size_t place = 0; place < points.size(); ++place) {
    std::size_t level = levels.size() - 1;
    while (level > 0 && !detail::surrounds(levels[level], points[place])) --level;
    places[level].push_back(place);
  }
  const std::size_t ncomp = levels[0].field.ncomp();
  std::vector<double> values(points.size() * ncomp);
  for (std::size_t level = 0; level < levels.size(); ++level) {
    if (places[level].empty()) continue;
    std::vector<RealVect> own;
    for (const std::size_t place : places[level]) own.push_back(points[place]);
    const std::vector<double> found =
        probe(levels[level].field, detail::on_geometry(walls, levels[level].geom), time, own);
    for (std::size_t n = 0; n < own.size(); ++n)
      std::copy_n(&found[n * ncomp], ncomp, &values[places[level][n] * ncomp]);
  }
  return values;
}

}  // namespace ashlar
