// From each box's sums to a density: walls, neighbours and levels.
#include "ashlar/particles/deposit.hpp"

#include <cmath>

#include "ashlar/amr/average_down.hpp"
#include "ashlar/field/fused.hpp"
#include "ashlar/particles/fixed_sums.hpp"
#include "ashlar/particles/non_finite.hpp"

namespace ashlar::detail {
namespace {

constexpr const char* deposit_label = "ashlar::deposit";

// Adds each point's mirror image beyond a wall. A point on the wall is its own.
struct FoldAtWalls {
  const Array4<double>* limbs;
  Box domain;
  int axis;

  KOKKOS_FUNCTION void operator()(int local, const IntVect& index) const {
    const Array4<double>& u = limbs[local];
    const int nodal = domain.type().nodal()[axis];
    const int lo = domain.lo()[axis];
    const int hi = domain.hi()[axis];
    const int first = u.box().lo()[axis];
    const int last = u.box().hi()[axis];
    for (int n = 0; n < 2; ++n) {
      if (first < lo) u(index.with(axis, lo + nodal), n) += u(index.with(axis, lo - 1), n);
      if (last > hi) u(index.with(axis, hi - nodal), n) += u(index.with(axis, hi + 1), n);
      if (first <= lo) u(index.with(axis, lo), n) *= 1 + nodal;
      if (last >= hi) u(index.with(axis, hi), n) *= 1 + nodal;
    }
  }
};

void fold_at_walls(MultiFab& limbs, const Geometry& geom) {
  const Storage<double>& field = storage(limbs);
  const Box domain = convert(geom.domain(), field.type);
  for (int axis = 0; axis < 3; ++axis) {
    if (geom.is_periodic(axis)) continue;
    const auto key = cache_key("fold", field.type, field.nghost, domain.lo(), domain.hi(), axis);
    const WorkTable& planes = cached_table(field, key, [&](int local) {
      const Box box = field.fabbox(local);
      const bool is_at_wall = box.lo()[axis] <= domain.lo()[axis] || box.hi()[axis] >= domain.hi()[axis];
      return std::array{is_at_wall ? slice(box, axis, box.lo()[axis], box.lo()[axis]) : Box()};
    });
    for_each_cell(planes, ByRegion<FoldAtWalls>{{field.table(), domain, axis}}, deposit_label, {});
  }
  field.checks().note_ghosts_written();
}

// The one rounding of a sum.
struct AddDensity {
  double unit;
  double volume;
  int comp;
  bool keeps;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i, int j, int k, const Array4<double>& density,
                                              const Array4<const double>& limbs) const {
    constexpr double radix = std::int64_t{1} << FixedSums::limb_bits;
    const double value = (limbs(i, j, k, 1) * radix + limbs(i, j, k, 0)) * unit / volume;
    density(i, j, k, comp) = keeps ? density(i, j, k, comp) + value : value;
  }
};

// The limbs of a fine box's ghosts, summed into the coarse cells under them.
struct CoarsenGhosts {
  IntVect ratio;
  IntVect reach;

  KOKKOS_FUNCTION void operator()(int i, int j, int k, const Array4<double>& coarse,
                                  const Array4<const double>& fine) const {
    const IntVect cell(i, j, k);
    const bool is_ghost = !grow(coarse.box(), -reach).contains(cell);
    const Box over = is_ghost ? intersect(refine(Box(cell, cell), ratio), fine.box()) : Box();
    for (int n = 0; n < 2; ++n) {
      double sum = 0;
      for (int c = over.lo()[2]; c <= over.hi()[2]; ++c) {
        for (int b = over.lo()[1]; b <= over.hi()[1]; ++b) {
          for (int a = over.lo()[0]; a <= over.hi()[0]; ++a) sum += fine(a, b, c, n);
        }
      }
      coarse(i, j, k, n) = sum;
    }
  }
};

// Sets or adds to a component, from a field whose cells are `ratio` times as long.
struct TakeDensity {
  const Array4<double>* to;
  const Array4<double>* from;
  IntVect ratio;
  int comp;
  bool keeps;

  KOKKOS_FUNCTION void operator()(int local, const IntVect& cell) const {
    const double value = from[local](coarsen(cell, ratio));
    double& target = to[local](cell, comp);
    target = keeps ? target + value : value;
  }
};

struct AddDensityTo {
  const Array4<double>* density;
  const Array4<double>* limbs;
  AddDensity kernel;

  KOKKOS_FORCEINLINE_FUNCTION auto operator()(int local) const {
    return WithViews<AddDensity, Array4<double>, Array4<const double>>::make(kernel, density[local],
                                                                             limbs[local]);
  }
};

class Deposition {
 public:
  Deposition(const ParticleStore& store, const FixedSums& sums, double unit)
      : mesh_(store.mesh), sums_(sums), unit_(unit) {}

  void on_one_level(const Storage<double>& density, const DepositOptions& options) const {
    MultiFab limbs = limbs_of(0, density.type);
    limbs.sum_boundary(geometry(0));
    add_density(density, limbs, 0, options.comp, options.add);
  }

  // A particle deposits with its own level's cells. What it puts under a finer level is spread evenly over
  // the cells there, and what it puts beyond its level's edge goes to the coarse cell.
  void on_levels(const LevelList& result, const DepositOptions& options) const {
    std::vector<MultiFab> density;
    for (int level = 0; level < mesh_.num_levels(); ++level) {
      MultiFab limbs = limbs_of(level, IndexType::cell());
      density.push_back(MultiFab::scratch(limbs.layout(), 1, 0));
      if (level > 0) trade_with_coarser(level, limbs, density[level], density[level - 1]);
      limbs.sum_boundary(geometry(level));
      add_density(storage(density[level]), limbs, level, 0, /*keeps=*/level > 0);
    }
    for (int level = mesh_.num_levels() - 1; level >= 0; --level) {
      if (level > 0)
        average_down(density[level], density[level - 1], mesh_.levels()[level - 1].geom, mesh_.ratio());
      take(*result[level], density[level], 1, options.comp, options.add);
    }
  }

 private:
  // A flat axis wraps, so that its two nodes are one.
  Geometry geometry(int level) const {
    const Geometry& geom = mesh_.levels()[level].geom;
    const auto wraps = [&](int axis) { return geom.is_periodic(axis) || geom.is_flat(axis); };
    return {geom.domain(), geom.lo(), geom.hi(), {wraps(0), wraps(1), wraps(2)}};
  }

  MultiFab limbs_of(int level, IndexType type) const {
    MultiFab limbs = MultiFab::scratch(mesh_.levels()[level].layout, 2, geometry(0).reach(1), type);
    sums_.copy_to(limbs, level);
    fold_at_walls(limbs, geometry(level));
    return limbs;
  }

  void add_density(const Storage<double>& density, const MultiFab& limbs, int level, int comp,
                   bool keeps) const {
    const RealVect dx = geometry(level).cell_size();
    const AddDensityTo body{
        density.table(), storage(limbs).table(), {unit_, dx[0] * dx[1] * dx[2], comp, keeps}};
    begin_sweep(density.layout);
    for_each_cell(grown_table(density, 0), body, deposit_label, Coverage::of_fields(0));
  }

  static void take(const Storage<double>& to, const MultiFab& from, const IntVect& ratio, int comp,
                   bool keeps) {
    begin_sweep(to.layout);
    for_each_cell(grown_table(to, 0),
                  ByRegion<TakeDensity>{{to.table(), storage(from).table(), ratio, comp, keeps}},
                  deposit_label, Coverage::of_fields(0));
  }

  void trade_with_coarser(int level, const MultiFab& limbs, MultiFab& fine, MultiFab& coarse) const {
    const Layout& under = mesh_.under(level);
    MultiFab covered = MultiFab::scratch(under, 1, 0);
    covered.copy_from(coarse);
    take(storage(fine), covered, mesh_.ratio(), 0, /*keeps=*/false);

    const IntVect reach = geometry(0).reach(1);
    MultiFab ghosts = MultiFab::scratch(under, 2, reach);
    ParallelFor(std::tie(ghosts, limbs), Grow{reach}, CoarsenGhosts{mesh_.ratio(), reach}, deposit_label);
    MultiFab spilled = MultiFab::scratch(coarse.layout(), 2, 0);
    spilled.set(0);
    spilled.add_from(ghosts, {.periodicity = geometry(level - 1), .deposit = true});
    add_density(storage(coarse), spilled, level - 1, 0, /*keeps=*/true);
  }

  const ParticleMesh& mesh_;
  const FixedSums& sums_;
  double unit_;
};

}  // namespace

void deposit_amounts(const ParticleStore& store, const double* amounts, double largest,
                     const LevelList& density, const DepositOptions& options) {
  const Comm& comm = store.mesh.comm();
  require_on_levels(store, density, "deposit");
  for (const Storage<double>* level : density) {
    level->checked(options.comp, "deposit");
    require(density.size() == 1 || level->type == IndexType::cell(),
            "deposit: on several levels the density must be on cells, and is on ", level->type);
  }
  largest = comm.all_reduce(std::max(largest, 0.0), Max{});
  if (!std::isfinite(largest))
    throw Error(
        cat("deposit: the amount of particle ", first_not_finite(store, amounts).value(), " is not finite"));
  // The largest amount comes to 2^56 or more units, and to less than 2^57.
  const int exponent = std::max(largest > 0 ? std::ilogb(largest) : 0, -960) - 56;
  std::optional<FixedSums> sums;
  succeed_together(comm, [&] { sums.emplace(store, density[0]->type); });
  sums->add(amounts, std::ldexp(1.0, -exponent), options.shape);
  const Deposition deposition(store, *sums, std::ldexp(1.0, exponent));
  if (density.size() == 1) return deposition.on_one_level(*density[0], options);
  deposition.on_levels(density, options);
}

}  // namespace ashlar::detail
