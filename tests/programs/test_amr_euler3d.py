"""euler3d on refined meshes, against exact solutions, totals, and runs that must give the same bits."""

import itertools

import numpy as np
import riemann
from amr_harness import GAS, AmrTest, means, spread
from harness import INPUTS, centres

SAMPLES = INPUTS / "euler3d"
METHODS = "hancock", "explicit"

# A dense, hot ball that crosses the periodic edges. Its shape repeats to the bit when it is shifted by whole cells.
BALL = """
define:
  x0: 0.875
  y0: 0.125
  r2: (fmod(x - x0 + 1.5, 1) - 0.5)^2 + (fmod(y - y0 + 1.5, 1) - 0.5)^2 + (z - 0.5)^2
grid: {n_cell: [32, 32, 1]}
euler: {density: "r2 < 0.01 ? 3 : 1", pressure: "r2 < 0.01 ? 2 : 1", vx: 2, vy: -1, vz: 0.5}
time: {method: hancock, nsteps: 6}
amr: {max_level: 2, block: 4, refine: [{relative_gradient: density, above: 0.1}]}
"""
GRIDS = {1: ("grid.n_cell=[64,1,1]", "define.y0=0.5"), 2: ("grid.n_cell=[24,20,1]",), 3: ("grid.n_cell=[14,12,10]",)}
WALLED = "boundary={x: reflect, y: reflect, z: reflect}"


class Gas(AmrTest):
    def gas(self, inputs, *overrides, **options):
        return self.start("euler3d", inputs, *overrides, **options)

    def assert_positive(self, plots):
        self.assertGreater(self.history()["density_min"].min(), 0)
        for plot in plots:
            for level in plot.levels:
                density, *momentum, energy = (level.fields[name][level.present] for name in GAS)
                self.assertGreater(density.min(), 0)
                self.assertGreater((energy - sum(part**2 for part in momentum) / (2 * density)).min(), 0)


class Totals(Gas):
    def test_through_regrids(self):
        for n, (axes, ratio, subcycle) in enumerate(itertools.product(GRIDS, (2, 4), (True, False))):
            method = METHODS[(n + n // 2 + axes) % 2]
            levels = 2 if ratio == 4 and axes == 3 else 3
            with self.subTest(axes=axes, ratio=ratio, subcycle=subcycle, method=method):
                steps = 4 if subcycle else 12
                plots = self.gas(BALL, *GRIDS[axes], f"time={{method: {method}, nsteps: {steps}}}",
                                 f"amr={{max_level: {levels - 1}, ratio: {ratio}, subcycle: {str(subcycle).lower()}}}",
                                 "amr={every: 1, buffer: 0}")
                self.assert_partly_refined(plots[-1], levels)
                self.assert_regridded(plots)
                self.assert_conserved(plots, GAS)

    def test_between_walls_that_the_levels_touch(self):
        for axes, ratio, method in (2, 4, "hancock"), (2, 2, "explicit"), (3, 2, "hancock"):
            with self.subTest(axes=axes, ratio=ratio, method=method):
                plots = self.gas(BALL, *GRIDS[axes], WALLED, "time.method=" + method,
                                 f"amr={{max_level: {2 if axes == ratio else 1}, ratio: {ratio}, buffer: 1}}")
                self.assertTrue(plots[-1].levels[-1].present[:, 0, -1].any())
                self.assert_regridded(plots)
                self.assert_conserved(plots, ("density", "energy"))

    def test_a_covered_cell_holds_the_mean_of_those_above(self):
        plot = self.gas(BALL)[-1]
        for (coarse, fine), name in itertools.product(itertools.pairwise(plot.levels), GAS):
            covered = coarse.present & ~coarse.uncovered
            np.testing.assert_allclose(coarse.fields[name][covered], means(fine.fields[name], coarse.shape)[covered],
                                       rtol=0, atol=1e-14)

    def test_a_contact_leaves_the_pressure_and_the_velocity_alone(self):
        plot = self.gas(BALL, "euler.pressure=1", *GRIDS[3], "time.nsteps=4", "amr.buffer=0")[-1]
        for name, value in ("pressure", 1), ("vx", 2), ("vy", -1), ("vz", 0.5):
            np.testing.assert_allclose(plot.cells(name), value, rtol=1e-12)

    def test_gravity_adds_momentum_in_proportion_to_the_mass(self):
        for method in METHODS:
            with self.subTest(method):
                first, last = self.gas(BALL, "euler.gravity=[0, -3, 0]", "time.method=" + method)
                # Not to rounding, since a coarse cell's weight is found before its mass is refluxed.
                np.testing.assert_allclose(last.total("momentum_y") - first.total("momentum_y"),
                                           -3 * last.time * first.total("density"), rtol=1e-4)


def sedov_density(radius, time, energy, gamma=1.4):
    """The similarity solution in gas of unit density, in Landau and Lifshitz's form. 1.0328 is for this gamma."""
    v = 1 / gamma + (2 / (gamma + 1) - 1 / gamma) * np.geomspace(1e-12, 1, 4000)
    jump = (gamma + 1) / (gamma - 1)
    a, b = (gamma + 1) / (7 - gamma) * (5 - (3 * gamma - 1) * v), jump * (gamma * v - 1)
    power = -(13 * gamma**2 - 7 * gamma + 12) / ((3 * gamma - 1) * (2 * gamma + 1))
    place = (((gamma + 1) * v / 2)**-2 * a**power * b**(5 * (gamma - 1) / (2 * gamma + 1)))**0.2
    density = jump * b**(3 / (2 * gamma + 1)) * (a**-power * (jump * (1 - v))**-2)**(1 / (2 - gamma))
    return np.interp(radius / (1.0328 * (energy * time**2)**0.2), place, density, right=1)


class Answers(Gas):
    def compare(self, refined, uniform, exact, most_cells):
        """Checks the mean error of the density against the uniform finest grid's, and the share of its cells."""
        errors = [plot.integral(plot.errors("density", exact)) for plot in (refined, uniform)]
        self.assertLess(errors[0], 1.2 * errors[1])
        self.assertLess(sum(refined.counts()), most_cells * uniform.counts()[0])
        return errors[0]

    def test_sods_tube(self):
        x = centres([6400, 1, 1])[0].ravel()
        exact = riemann.solution((1, 0, 1), (0.125, 0, 0.1), (x - 0.5) / 0.2)[0].reshape(1, 1, -1)
        sod = SAMPLES / "refined_sod.yaml"
        for method, ratio, subcycle in ("hancock", 2, "true"), ("explicit", 2, "false"), ("hancock", 4, "true"):
            with self.subTest(method, ratio=ratio, subcycle=subcycle):
                levels = 8 // ratio
                refined = self.gas(sod, "time.method=" + method,
                                   f"amr={{max_level: {levels}, ratio: {ratio}, subcycle: {subcycle}}}")
                self.assert_partly_refined(refined[-1], levels + 1)
                uniform = self.gas(sod, "time.method=" + method, "amr.max_level=0", "grid.n_cell=[1600,1,1]")
                self.assertLess(self.compare(refined[-1], uniform[-1], exact, 0.4), 5e-4)

    def test_sedovs_blast(self):
        radius = np.linspace(0, 1.0328, 100001)
        self.assertAlmostEqual(np.average(sedov_density(radius, 1, 1), weights=radius**2), 1, delta=1e-3)
        run = SAMPLES / "refined_sedov.yaml", "define.core=0.08", "time.stop_time=0.15", "plot.fields=[density, energy]"
        uniform = self.gas(*run, "grid.n_cell=48", "amr.max_level=0")
        refined = self.gas(*run, "grid.n_cell=12", "amr.block=4")
        self.assert_partly_refined(refined[-1], 3)
        self.assert_conserved(refined, ("density", "energy"))
        radius = np.sqrt(sum(axis**2 for axis in centres([96] * 3)))
        exact = sedov_density(radius, 0.15, 8 * uniform[0].total("energy"))
        self.assertLess(self.compare(refined[-1], uniform[-1], exact, 0.4), 0.03)

    def assert_second_order(self, inputs, exact, *overrides):
        errors = []
        for n in 32, 64:
            plot = self.gas(inputs, f"grid.n_cell=[{n},{n},1]", *overrides)[-1]
            self.assert_partly_refined(plot, 2)
            errors.append(plot.integral(abs(plot.cells("density") - exact(*plot.centres(), plot.time))))
        self.assertGreater(np.log2(errors[0] / errors[1]), 1.85, errors)

    def test_a_sound_wave_through_a_fixed_patch_is_second_order(self):
        inputs = """
            define: {s: 1e-6 * sin(2*pi*(x+y))}
            euler: {density: 1 + s, pressure: 1/1.4 + s, vx: s/sqrt(2), vy: s/sqrt(2)}
            time: {stop_time: 0.25}
            amr: {max_level: 1, every: 0, refine: {where: abs(x - 0.5) < 0.25 && abs(y - 0.375) < 0.125}}"""
        for method, ratio in ("hancock", 4), ("explicit", 2):
            with self.subTest(method):
                self.assert_second_order(inputs, lambda x, y, z, t: 1 + 1e-6 * np.sin(2 * np.pi * (x + y - 2**0.5 * t)),
                                         "time.method=" + method, f"amr.ratio={ratio}")

    def test_an_inflow_that_varies_is_second_order_across_a_levels_edge(self):
        inputs = """
            euler: {density: 1 + 0.2 * sin(2*pi*(x+y)), vx: 3, vy: 2, pressure: 1}
            boundary:
              x: {lo: {inflow: {density: 1 + 0.2 * sin(2*pi*(x+y-5*t)), vx: 3, vy: 2, pressure: 1}}, hi: outflow}
            time: {stop_time: 0.08}
            amr: {max_level: 1, every: 0, refine: {where: x < 0.25 && y < 0.5}}"""
        for method in METHODS:
            with self.subTest(method):
                self.assert_second_order(inputs, lambda x, y, z, t: 1 + 0.2 * np.sin(2 * np.pi * (x + y - 5 * t)),
                                         "time.method=" + method)

    def test_double_mach_reflection_with_its_split_walls(self):
        plot = self.gas(SAMPLES / "double_mach.yaml", "grid.n_cell=[60,16,1]",
                        "amr={max_level: 2, refine: {relative_gradient: density, above: 0.1}}")[-1]
        self.assert_partly_refined(plot, 3)
        density, y = plot.finest("density")[0], (np.arange(64) + 0.5) / 64
        front = np.array([np.flatnonzero(row > (1.4 + 8) / 2)[-1] + 1 for row in density]) / 60
        np.testing.assert_allclose(front[y > 0.5], 1 / 6 + (y[y > 0.5] + 4) / np.sqrt(3), rtol=0, atol=1.25 / 60)
        self.assertAlmostEqual(front[0], 2.78, delta=0.03)  # the foot of the Mach stem
        np.testing.assert_allclose(density[:, 208:], 1.4, rtol=1e-13)


class HardCases(Gas):
    def across_fixed_edges(self, inputs, names, explicit=()):
        for method, ratio, subcycle in (("hancock", 2, "true"), ("hancock", 4, "true"), ("explicit", 4, "true"),
                                        ("explicit", 2, "false")):
            with self.subTest(method, ratio=ratio, subcycle=subcycle):
                plots = self.gas(inputs, f"time={{method: {method}, nsteps: 3000}}", "plot.every=16",
                                 f"amr={{max_level: {4 // ratio}, ratio: {ratio}, subcycle: {subcycle}, every: 0}}",
                                 *(explicit if method == "explicit" else ()))
                self.assertLess(plots[-1].step, 3000)
                self.assertEqual(plots[-1].mesh(), plots[0].mesh())
                self.assert_partly_refined(plots[-1], 4 // ratio + 1)
                self.assert_positive(plots)
                self.assert_conserved(plots, names)

    def test_cold_fast_jumps_into_and_out_of_a_patch(self):
        self.across_fixed_edges("""
            define: {slug: abs(x - 0.2) < 0.1}
            grid: {n_cell: [64, 1, 1]}
            euler: {density: "slug ? 1 : 1e-3", vx: "slug ? 20 : -5", pressure: 1e-6}
            time: {stop_time: 0.035}
            amr: {refine: {where: abs(x - 0.5) < 0.125}}""", GAS)

    def test_a_blast_into_near_vacuum_past_the_corner_of_a_patch(self):
        inputs = """
            define: {core: (x - 0.45)^2 + (y - 0.4)^2 < 0.01, thin: 1e-8}
            grid: {n_cell: [16, 16, 1]}
            boundary: {x: reflect, y: reflect}
            euler: {density: "core ? 1 : thin", pressure: "core ? 1 : thin * 1e-4"}
            time: {stop_time: 0.1}
            amr: {block: 4, refine: {where: abs(x - 0.375) < 0.125 && abs(y - 0.375) < 0.125}}"""
        # Even on one level, explicit steps cannot take a gas as thin as Hancock's can.
        self.across_fixed_edges(inputs, ("density", "energy"), explicit=["define.thin=1e-4"])

    def test_levels_come_and_go_with_their_tags(self):
        for subcycle, dt in ("true", 0.003), ("false", "auto"):
            with self.subTest(subcycle=subcycle):
                plots = self.gas(BALL, "amr.refine=[{where: 'fmod(t + 1e-9, 0.024) > 0.012 && density > 1.2'}]",
                                 f"amr={{every: 1, subcycle: {subcycle}}}", "plot.every=2",
                                 f"time={{dt: {dt}, nsteps: 1000, stop_time: 0.054}}")
                depths = [depth for depth, _ in itertools.groupby(len(plot.levels) for plot in plots) if depth != 2]
                self.assertEqual(depths, [1, 3, 1, 3, 1])
                self.assert_positive(plots)
                self.assert_conserved(plots, GAS)
                self.assertLess(self.history()["density_max"].max(), 3.1)


class SameBits(Gas):
    def test_on_any_ranks_threads_and_boxes(self):
        for name, run in {"2D": ("time.method=explicit", "boundary.y=reflect", "amr.ratio=4", "time.nsteps=3"),
                          "3D": (*GRIDS[3], "boundary.x=outflow", "time.nsteps=3", "amr.buffer=0"),
                          "vacuum": ("euler={density: 'r2 < 0.01 ? 1 : 1e-8', pressure: 'r2 < 0.01 ? 1 : 1e-12'}",
                                     "amr={buffer: 0, refine: [{where: density > 0.5}]}")}.items():
            expected, history = self.gas(BALL, *run)[-1], self.history().tolist()
            for ranks, threads, size in (None, 2, 5), (3, 1, 8):
                with self.subTest(name, ranks=ranks, threads=threads):
                    found = self.gas(BALL, *run, f"grid.max_grid_size={size}", ranks=ranks, threads=threads)[-1]
                    self.assert_same(found, expected)
                    self.assertEqual(self.history().tolist(), history)

    def test_with_fewer_boxes_than_ranks(self):
        run = *GRIDS[1], "define.x0=0.5", "amr={block: 16, buffer: 0, refine: [{where: abs(x - 0.4 - 2*t) < 0.02}]}"
        plots = self.gas(BALL, *run, "grid.max_grid_size=32", ranks=4)
        self.assertEqual([len(level.boxes) < 4 for level in plots[-1].levels], [True] * 3)
        self.assert_regridded(plots)
        self.assert_same(plots[-1], self.gas(BALL, *run)[-1])

    def test_a_shift_by_whole_blocks_over_the_periodic_edges(self):
        for method in METHODS:
            with self.subTest(method):
                inside = self.gas(BALL, "define={x0: 0.375, y0: 0.5}", "time.method=" + method)[-1]
                over = self.gas(BALL, "define={x0: 0.9375, y0: 0.0625}", "time.method=" + method)[-1]
                self.assert_same(over, inside, lambda u: np.roll(u, np.array(u.shape[1:]) * 9 // 16, (1, 2)))

    def test_a_flat_run_is_a_slice_of_a_thick_one(self):
        inputs = BALL.replace(" + (z - 0.5)^2", "")
        for method in METHODS:
            with self.subTest(method):
                run = "time={dt: 0.002, nsteps: 4}", "time.method=" + method
                flat = self.gas(inputs, *run, "grid.n_cell=[24,20,1]")[-1]
                thick = self.gas(inputs, *run, "grid.n_cell=[24,20,2]")[-1]
                self.assertEqual(len(thick.levels), 3)
                for ours, theirs in zip(thick.levels, flat.levels, strict=True):
                    for name in GAS:
                        np.testing.assert_array_equal(ours.fields[name], spread(theirs.fields[name], ours.shape))
