#include "ashlar/diffusion/composite_conduction.hpp"

#include <cmath>

#include "ashlar/amr/average_down.hpp"
#include "ashlar/amr/level_errors.hpp"
#include "ashlar/diffusion/level_edge.hpp"
#include "ashlar/multigrid/covered.hpp"

namespace ashlar::detail::diffusion {

// The law of multigrid::Edge, so that the slope of a linear problem is exact.
struct AddEdgeHeating {
  const LinkPiece* pieces;
  CoarseView coarse_phi, coarse_conductivity;
  const Array4<double>* phi;
  const Array4<double>* conductivity;
  int comp_step;
  const Array4<double>* rate;
  Patches account;
  IntVect ratio;
  RealVect dx;

  KOKKOS_FUNCTION void operator()(int id, const IntVect& cell) const {
    const LinkPiece piece = pieces[id];
    const int axis = axis_of_side(piece.side);
    const Values u = phi[piece.fine];
    const Values k = conductivity[piece.fine];
    const double outside = coarse_phi.of(piece)(cell - piece.shift);
    const double k_outside = coarse_conductivity.of(piece)(cell - piece.shift, axis * comp_step);
    const auto for_each_face = [&](const auto& visit) {
      for_each_facing(cell, piece.side, ratio, [&](const IntVect& inside) {
        visit(inside, edge_mean(k(inside, axis * comp_step), k_outside, ratio[axis]));
      });
    };
    double total = 0;
    double pull = 0;
    for_each_face([&](const IntVect& inside, double mean) {
      total += mean;
      pull += mean * (outside - u(inside));
    });
    const double slope = total > 0 ? 2 * pull / ((1 + ratio[axis]) * dx[axis] * total) : 0;
    for_each_face(
        [&](const IntVect& inside, double mean) { rate[piece.fine](inside) += mean * slope / dx[axis]; });
    account.of(piece)(cell - piece.shift) -=
        outward_of_side(piece.side) * total * slope / static_cast<double>(ratio.with(axis, 1).product());
  }
};

CompositeConduction::CompositeConduction(const DiffusionProblem& problem, const CompositeField& phi,
                                         const IntVect& ratio, Purpose purpose)
    : ratio_(ratio), shares_a_total_(problem.total_source && phi.size() > 1) {
  levels_.reserve(phi.size());
  for (int level = 0; level < phi.size(); ++level) {
    layouts_.push_back(phi[level].layout());
    const DiffusionProblem own =
        level == 0 ? problem : on_geometry(problem, refine(on(level - 1).geometry(), ratio));
    levels_.emplace_back(own, layouts_[level], phi.size() > 1 ? Purpose::slope_of_level : purpose);
    if (level > 0) edges_.emplace_back(pair_below(level), 1);
  }
}

LevelPair CompositeConduction::pair_below(int level) const {
  return {layouts_[level - 1], layouts_[level], on(level - 1).geometry(), ratio_};
}

Cover CompositeConduction::cover(int level) const {
  return level + 1 < num_levels() ? Cover{layouts_[level + 1], ratio_} : Cover{};
}

bool CompositeConduction::holds_a_temperature() const {
  return std::ranges::any_of(levels_, &Conduction::holds_a_temperature);
}

void CompositeConduction::update(CompositeField& phi, double time) {
  for (int level = 0; level < num_levels(); ++level)
    naming_level(level, [&] { on(level).update(phi[level], time); });
  scale_source(phi, time);
}

void CompositeConduction::update_time(CompositeField& phi, double time) {
  for (int level = 0; level < num_levels(); ++level)
    naming_level(level, [&] { on(level).update_time(phi[level], time); });
  scale_source(phi, time);
}

// A level alone scales its own.
void CompositeConduction::scale_source(const CompositeField& phi, double time) {
  if (!shares_a_total_) return;
  const double power = on(0).source().total(time);
  for (const bool between_centres : {false, true}) {
    double integral = 0;
    for (int level = 0; level < num_levels() && power != 0; ++level)
      integral += on(level).source().sample_shape(phi[level], time, between_centres, cover(level));
    const double scale = power == 0 ? 0 : power / integral;
    if (!std::isfinite(scale)) continue;
    for (Conduction& level : levels_) level.source().set_scale(scale);
    return;
  }
  on(0).source().refuse_empty_shape(time);
}

// The sides take turns, since a cell at a corner has several.
void CompositeConduction::set_rate(CompositeField& rate, const CompositeField& phi) {
  for (int level = 0; level < num_levels(); ++level) on(level).set_rate(rate[level], phi[level]);
  for (int level = 1; level < num_levels(); ++level) {
    EdgeFluxes& edge = edges_[level - 1];
    LevelLink& link = edge.link();
    const Conductivity& k = on(level).conductivity();
    const LevelLink::Fetched coarse_phi = link.fetch(phi[level - 1]);
    const LevelLink::Fetched coarse_k = link.fetch(*on(level - 1).conductivity().cells());
    const ByRegion<AddEdgeHeating> body{{link.pieces(), coarse_phi.view, coarse_k.view,
                                         storage(phi[level]).table(), storage(*k.cells()).table(),
                                         k.comp_for(1), storage(rate[level]).table(), edge.by_fine(), ratio_,
                                         on(level).geometry().cell_size()}};
    for (int side = 0; side < LevelLink::all_sides; ++side)
      for_each_cell(link.table(LevelLink::End::fine, side), body, "ashlar::edge_heating", {});
    count_coarse_heat(edge, on(level - 1), phi[level - 1], 1);
    edge.reflux(rate[level - 1]);
  }
  clear_covered(rate);
}

std::pair<double, double> CompositeConduction::power() {
  std::pair<double, double> sums;
  for (int level = 0; level < num_levels(); ++level) {
    const auto [net, gross] = on(level).power(cover(level));
    sums = {sums.first + net, sums.second + gross};
  }
  return sums;
}

std::pair<double, double> CompositeConduction::power_on_level_0() {
  Source& source = on(0).source();
  double composite_source = 0;
  for (int level = 0; level < num_levels(); ++level)
    composite_source += on(level).source().power(cover(level));
  source.forget_integral();
  auto [net, gross] = on(0).power();
  if (shares_a_total_) net += composite_source - source.power();
  source.forget_integral();
  return {net, gross};
}

double CompositeConduction::heat_between(const CompositeField& from, const CompositeField& sampled,
                                         const CompositeField& phi) const {
  double heat = 0;
  for (int level = 0; level < num_levels(); ++level)
    heat += on(level).heat_between(from[level], sampled[level], phi[level], cover(level));
  return heat;
}

// Each level gives a total in full.
std::vector<double> CompositeConduction::varying_flows(const CompositeField& phi, double time) {
  std::vector<double> flows = on(0).varying_flows(phi[0], time, cover(0));
  const std::size_t first = shares_a_total_ && on(0).source().varies_in_time() ? 1 : 0;
  for (int level = 1; level < num_levels(); ++level) {
    const std::vector<double> own = on(level).varying_flows(phi[level], time, cover(level));
    for (std::size_t n = first; n < own.size(); ++n) flows[n] += own[n];
  }
  return flows;
}

double CompositeConduction::stability_limit(const CompositeField& phi) const {
  double limit = Min::identity<double>;
  for (int level = 0; level < num_levels(); ++level)
    limit = Min{}(limit, on(level).stability_limit(phi[level]));
  return limit;
}

std::vector<EllipticOperator> CompositeConduction::slope(CompositeField& sink, const CompositeField& phi,
                                                         double capacity_weight) {
  std::vector<EllipticOperator> ops;
  for (int level = 0; level < num_levels(); ++level) {
    ops.push_back(on(level).slope(sink[level], phi[level], capacity_weight));
    if (level > 0) on(level).conductivity().set_edge_faces(on(level - 1).conductivity(), pair_below(level));
  }
  clear_covered(sink);
  return ops;
}

std::vector<multigrid::MeshLevel> CompositeConduction::slope_mesh() const {
  std::vector<multigrid::MeshLevel> mesh;
  mesh.reserve(num_levels());
  for (int level = 0; level < num_levels(); ++level)
    mesh.push_back({layouts_[level], on(level).slope_walls()});
  return mesh;
}

void CompositeConduction::clear_covered(CompositeField& fields) const {
  for (int level = 1; level < num_levels(); ++level)
    multigrid::clear_covered(fields[level - 1], pair_below(level));
}

void CompositeConduction::average_down(CompositeField& fields) const {
  for (int level = num_levels() - 1; level > 0; --level)
    detail::average_down(fields[level], fields[level - 1], on(level - 1).geometry(), ratio_);
}

}  // namespace ashlar::detail::diffusion
