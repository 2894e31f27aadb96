// The benchmark's particle step in AMReX, with particles as a structure of arrays.
#include <AMReX.H>
#include <AMReX_MultiFab.H>
#include <AMReX_ParticleMesh.H>
#include <AMReX_Particles.H>

#include "particle_problem.hpp"

namespace benchmark::particles {
namespace {

// The position, the velocity and the weight.
using Container = amrex::ParticleContainerPureSoA<7, 0>;

struct Settings {
  int box;         // 0 for one
  int tile;        // cells a side; 0 for none
  int sort_every;  // 0 for never
};

// The cell below a position on each axis, and the weight of the one above.
struct Cloud {
  int cell[3];
  double above[3];

  template <class Data>
  AMREX_FORCE_INLINE Cloud(const Data& data, int p, double cells) {
    for (int axis = 0; axis < 3; ++axis) {
      const double place = data.pos(axis, p) * cells - 0.5;
      const double whole = std::floor(place);
      cell[axis] = static_cast<int>(whole);
      above[axis] = place - whole;
    }
  }

  template <class Visit>
  AMREX_FORCE_INLINE void for_each_cell(const Visit& visit) const {
    for (int c = 0; c < 2; ++c) {
      for (int b = 0; b < 2; ++b) {
        for (int a = 0; a < 2; ++a) {
          visit(cell[0] + a, cell[1] + b, cell[2] + c,
                (c == 1 ? above[2] : 1 - above[2]) * (b == 1 ? above[1] : 1 - above[1]) *
                    (a == 1 ? above[0] : 1 - above[0]));
        }
      }
    }
  }
};

void set_up(Container& particles, amrex::MultiFab& force, const Problem& problem) {
  for (amrex::MFIter mfi = particles.MakeMFIter(0); mfi.isValid(); ++mfi) {
    auto& tile = particles.DefineAndReturnParticleTile(0, mfi);
    tile.resize(mfi.tilebox().numPts() * problem.per_cell);
    const auto data = tile.getParticleTileData();
    const auto f = force.array(mfi);
    int p = 0;
    amrex::LoopOnCpu(mfi.tilebox(), [&](int i, int j, int k) {
      for (int axis = 0; axis < 3; ++axis) f(i, j, k, axis) = problem.force(i, j, k, axis);
      for (int m = 0; m < problem.per_cell; ++m, ++p) {
        const std::int64_t number =
            ((std::int64_t{k} * problem.n + j) * problem.n + i) * problem.per_cell + m;
        data.m_idcpu[p] = amrex::SetParticleIDandCPU(number + 1, 0);
        for (int axis = 0; axis < 3; ++axis) {
          data.m_rdata[axis][p] = problem.position(number, axis);
          data.m_rdata[3 + axis][p] = problem.velocity(number, axis);
        }
        data.m_rdata[6][p] = Problem::weight(number);
      }
    });
  }
  force.FillBoundary(particles.Geom(0).periodicity());
}

void push(Container& particles, const amrex::MultiFab& force, double cells) {
#pragma omp parallel
  for (Container::ParIterType pti(particles, 0); pti.isValid(); ++pti) {
    const auto data = pti.GetParticleTile().getParticleTileData();
    const auto f = force.const_array(pti);
    amrex::ParallelFor(pti.numParticles(), [=](int p) {
      double change[3] = {};
      Cloud(data, p, cells).for_each_cell([&](int i, int j, int k, double weight) {
        for (int axis = 0; axis < 3; ++axis) change[axis] += weight * f(i, j, k, axis);
      });
      for (int axis = 0; axis < 3; ++axis) data.m_rdata[axis][p] += data.m_rdata[3 + axis][p] += change[axis];
    });
  }
}

void deposit(const Container& particles, amrex::MultiFab& density, double cells) {
  using Data = Container::ParticleTileType::ConstParticleTileDataType;
  amrex::ParticleToMesh(particles, density, 0,
                        [=](const Data& data, int p, const amrex::Array4<double>& rho) {
                          const double amount = data.m_rdata[6][p] * cells * cells * cells;
                          Cloud(data, p, cells).for_each_cell([&](int i, int j, int k, double weight) {
                            rho(i, j, k) += weight * amount;
                          });
                        });
}

void measure(const Problem& problem, const Settings& settings) {
  const double before = peak_resident_bytes();
  const amrex::Box domain(amrex::IntVect(0), amrex::IntVect(problem.n - 1));
  const amrex::Geometry geom(domain, amrex::RealBox({0, 0, 0}, {1, 1, 1}), 0, {1, 1, 1});
  amrex::BoxArray boxes(domain);
  if (settings.box > 0) boxes.maxSize(settings.box);
  const amrex::DistributionMapping owners(boxes);
  amrex::MultiFab force(boxes, owners, 3, 1);
  amrex::MultiFab density(boxes, owners, 1, 1);
  Container particles(geom, owners, boxes);
  Container::do_tiling = settings.tile > 0;
  Container::tile_size = amrex::IntVect(problem.n, settings.tile, settings.tile);
  set_up(particles, force, problem);

  Stopwatch watch;
  for (int step = 0; step <= problem.steps; ++step) {
    push(particles, force, problem.n);
    particles.Redistribute(0, 0, 0, /*local=*/1);
    if (settings.sort_every > 0 && (step + 1) % settings.sort_every == 0) particles.SortParticlesByCell();
    deposit(particles, density, problem.n);
    if (step == 0) watch.lap();
  }
  const double seconds = watch.lap();
  report(problem, seconds, std::pow(density.norm2() / problem.count(), 2), peak_resident_bytes() - before);
}

}  // namespace
}  // namespace benchmark::particles

int main(int argc, char** argv) {
  using namespace benchmark::particles;
  if (argc != 7) {
    std::fputs("usage: amrex_particles N PER_CELL STEPS BOX TILE SORT_EVERY\n", stderr);
    return 2;
  }
  const Problem problem{std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3])};
  const Settings settings{std::stoi(argv[4]), std::stoi(argv[5]), std::stoi(argv[6])};
  amrex::Initialize(argc, argv, /*build_parm_parse=*/false);
  measure(problem, settings);
  amrex::Finalize();
}
