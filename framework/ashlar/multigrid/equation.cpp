#include "ashlar/multigrid/equation.hpp"

#include <cmath>
#include <limits>

#include "ashlar/amr/average_down.hpp"
#include "ashlar/multigrid/covered.hpp"
#include "ashlar/multigrid/intake.hpp"

namespace ashlar::detail::multigrid {

template <class Term>
double Equation::weighted_sum(const Term& term) const {
  double sum = 0;
  for (int level = first_; level < num_levels(); ++level) sum += volume(level) * term(on(level), level);
  return sum;
}

Equation::Equation(const std::vector<MeshLevel>& mesh, const Layout& base, int first)
    : first_(first), edges_(mesh.size()), has_isolated_cells_(mesh.size()) {
  levels_.reserve(mesh.size());
  for (int level = 0; level < std::ssize(mesh); ++level) {
    const auto& [layout, walls] = mesh[level];
    Cover cover;
    if (level + 1 < std::ssize(mesh))
      cover = {mesh[level + 1].layout, ratio_between(walls.geometry(), mesh[level + 1].walls.geometry())};
    levels_.emplace_back(mesh[level], level == 0 ? base : layout, cover);
    volumes_.push_back(
        level == 0 ? 1 : volumes_.back() / static_cast<double>(on(level - 1).cover().ratio.product()));
    if (level > 0 && level >= first) edges_[level].emplace(pair_below(level), /*is_extended=*/true);
  }
}

LevelPair Equation::pair_below(int level) const {
  const LevelEquation& coarse = on(level - 1);
  return {coarse.layout(), on(level).layout(), coarse.geometry(), coarse.cover().ratio};
}

bool Equation::has_outer_edge() const {
  return on(first_).layout().boxes().num_cells() < on(first_).geometry().domain().num_points();
}

void Equation::take_outer_values(const MultiFab& coarse) {
  MultiFab& values = on(first_ - 1).x();
  copy_values(values, coarse);
  edges_[first_].value().take_outside<double>({values});
}

void Equation::survey_matrices(Extension extension) {
  extension_ = extension;
  double greatest = 0;
  double squared_ratio = 1;
  coupled_ = 0;
  for (int level = 0; level < num_levels(); ++level) {
    LevelEquation& own = on(level);
    if (level > 0) squared_ratio *= std::pow(widest(on(level - 1).cover().ratio), 2);
    if (level < first_) continue;
    own.set_room_for_low_part(extension != Extension::never);
    const double diagonal = own.greatest_diagonal();
    require(std::isfinite(diagonal), "Multigrid: a A + b B / dx^2 is ", diagonal, "; it must be finite");
    greatest = std::max(greatest, diagonal / squared_ratio);
    const double coupled = own.coupled_cells();
    has_isolated_cells_[level] =
        coupled < static_cast<double>(own.cover().cells_left_of(own.layout().boxes().num_cells()));
    coupled_ += volume(level) * coupled;
  }
  unit_ = greatest > 0 ? std::ldexp(1.0, std::ilogb(greatest)) : 1;
  set_extended(extension == Extension::always);
}

void Equation::set_extended(bool is_extended) {
  is_extended_ = is_extended;
  for (int level = first_; level < num_levels(); ++level) on(level).set_extended(is_extended);
}

void Equation::take_walls(double time) {
  set_extended(extension_ == Extension::always);
  for (int level = num_levels() - 1; level >= 0; --level)
    on(level).take_walls(time, level + 1 < num_levels() ? &on(level + 1).walls() : nullptr);
  sum_of_entries_ =
      weighted_sum([](const LevelEquation& own, int /*level*/) { return own.sum_of_entries(); });
}

void Equation::clear(double time) {
  for (int level = first_; level < num_levels(); ++level) on(level).clear(time);
  set_extended(extension_ == Extension::always);
}

// Covered cells stay at 0. The rows beside them read that, and `reflux` takes it out again.
void Equation::set_x(InFields phi) {
  for (int level = first_; level < num_levels(); ++level) {
    copy_values(on(level).x(), *phi[level - first_]);
    if (level + 1 < num_levels()) clear_covered(on(level).x(), pair_below(level + 1));
  }
}

void Equation::get_x(OutFields phi) {
  for (int level = num_levels() - 1; level >= first_; --level) {
    if (level > first_) {
      const LevelPair pair = pair_below(level);
      average_down(on(level).x(), on(level - 1).x(), pair.geom, pair.ratio);
    }
    copy_values(*phi[level - first_], on(level).x());
  }
}

ValueRange Equation::range_of_x() const {
  ValueRange range;
  for (int level = first_; level < num_levels(); ++level)
    range.include(uncovered_range(on(level).x(), on(level).cover()));
  return range;
}

void Equation::take_f(InFields f) {
  mean_of_f = {};
  for (int level = first_; level < num_levels(); ++level) {
    on(level).take_f(*f[level - first_]);
    const auto cell = has_isolated_cells_[level] ? on(level).isolated_source() : std::nullopt;
    if (!cell) continue;
    throw InconsistentError(cat("Multigrid: the right-hand side is inconsistent: at cell ", *cell,
                                of_level(level),
                                ", a A and b B on every face are zero, so f must be zero too"));
  }
}

void Equation::exchange() {
  for (int level = first_; level < num_levels(); ++level) {
    on(level).exchange();
    if (level == 0) continue;
    Edge& edge = edges_[level].value();
    if (level > first_) edge.take_outside(on(level - 1).parts_of_x());
    edge.set_ghosts(on(level).parts_of_x(), Conductances<double>(on(level).matrix()));
  }
}

// With a `sign` of 1 the sums are of what cells gain, and with -1 of what they lose.
void Equation::reflux(int level, MultiFab& coarse_sums, double sign) {
  LevelEquation& coarse = on(level - 1);
  const CoarseRows<double> rows{coarse.parts_of_x(), Conductances<double>(coarse.matrix()), sign};
  edges_[level].value().reflux(coarse_sums, sign * volume(level) / volume(level - 1), &rows);
}

void Equation::multiply(OutFields result) {
  exchange();
  const MultiFab* finer = nullptr;
  for (int level = num_levels() - 1; level >= first_; --level) {
    MultiFab& out = *result[level - first_];
    MultiFab* const moved = on(level).moved();
    MultiFab& product = moved != nullptr ? *moved : out;
    if (finer != nullptr) product.set(0);
    on(level).multiply(product);
    if (finer != nullptr) {
      reflux(level + 1, product, -1);
      set_covered(product, *finer, pair_below(level + 1), everywhere(1));
    }
    if (moved != nullptr) copy_values(out, *moved);
    finer = &product;
  }
}

std::array<std::vector<MultiFab>, 3> Equation::fluxes() {
  exchange();
  std::array<std::vector<MultiFab>, 3> all;
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<MultiFab>& faces = all[axis];
    for (int level = first_; level < num_levels(); ++level) faces.push_back(on(level).fluxes(axis));
    for (int level = num_levels() - 1; level > first_; --level)
      set_covered(faces[level - first_ - 1], faces[level - first_], pair_below(level), everywhere(1));
  }
  return all;
}

template <class T>
double Equation::store_residual(const PerLevel<T>& out, double& scale) {
  exchange();
  for (int level = first_ + 1; level < num_levels(); ++level) reflux(level, *on(level - 1).moved(), 1);
  double norm = 0;
  while (true) {
    double squares = 0;
    for (int level = first_; level < num_levels(); ++level)
      squares += on(level).store_residual(*out[level], scale * volume(level), mean_of_f) / volume(level);
    norm = std::sqrt(squares);
    if (std::isnan(norm) || (norm > 0x1p-24 && norm < 0x1p24)) break;
    // Squares that overflow or vanish say only which way the scale must go.
    const int change = norm == 0 ? 500 : std::isinf(norm) ? -500 : -std::ilogb(norm);
    const double better = std::ldexp(1.0, std::clamp(std::ilogb(scale) + change, -1022, 1023));
    if (better == scale) break;
    scale = better;
  }
  for (int level = first_ + 1; level < num_levels(); ++level)
    edges_[level].value().undo_reflux(*on(level - 1).moved());
  return std::isinf(norm) ? NAN : norm / scale;
}

double Equation::rounding_floor(double scale) const {
  const double squares =
      weighted_sum([&](const LevelEquation& own, int /*level*/) { return own.squared_terms(scale); });
  return 2 * std::numeric_limits<double>::epsilon() * std::sqrt(squares) / scale;
}

template <class T>
void Equation::advance(double step, const PerLevel<T>& direction) {
  for (int level = first_; level < num_levels(); ++level) on(level).advance(step, *direction[level]);
}

void Equation::round_to_doubles() {
  for (int level = first_; level < num_levels(); ++level) on(level).round_to_doubles();
}

template <class T>
void Equation::deflate(const PerLevel<T>& correction) {
  const double taken =
      weighted_sum([&](const LevelEquation& own, int level) { return own.uptake(*correction[level]); });
  for (int level = first_; level < num_levels(); ++level)
    on(level).add_to(*correction[level], -taken / sum_of_entries_);
}

double Equation::total_residual() {
  exchange();
  DoubleDouble total;
  for (int level = first_; level < num_levels(); ++level)
    total = total + volume(level) * on(level).imbalance(mean_of_f);
  return to_double(total);
}

double Equation::mean_of_x() const {
  return weighted_sum([](const LevelEquation& own, int /*level*/) { return own.sum_of_x(); }) /
         least_volume();
}

void Equation::add_to_x(double constant) {
  for (int level = first_; level < num_levels(); ++level) on(level).add_to_x(constant);
}

template double Equation::store_residual(const PerLevel<float>&, double&);
template void Equation::advance(double, const PerLevel<float>&);
template void Equation::deflate(const PerLevel<float>&);
template double Equation::store_residual(const PerLevel<double>&, double&);
template void Equation::advance(double, const PerLevel<double>&);
template void Equation::deflate(const PerLevel<double>&);

}  // namespace ashlar::detail::multigrid
