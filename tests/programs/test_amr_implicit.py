"""Steady and implicit heat3d on refined meshes, against exact solutions and heat that is added up from the plots."""

import itertools
import re

import numpy as np
from amr_harness import Plot
from amr_heat import GRIDS, NEAR_WALLS, SIDES, WALLS, WAVY, Heat
from harness import INPUTS

METHODS = "backward_euler", "crank_nicolson", "implicit"

# Level 1 is an L that touches the low wall of x and ends on the periodic edge, and level 2 a smaller one.
ELLS = """amr={max_level: 2, block: 4, every: 0, refine: {where: 'level == 0
  ? (x < 0.25 && y < 0.625 || x < 0.75 && y < 0.375)
  : y > 0.125 && (x < 0.125 && y < 0.5 || x < 0.625 && y < 0.25)'}}"""


class Steady(Heat):
    def order(self, inputs, exact, *overrides):
        errors = []
        for n in 64, 128:
            plot = self.solid(inputs, ELLS, f"grid.n_cell=[{n},{n},1]", *overrides)[-1]
            self.assert_partly_refined(plot, 3)
            errors.append(abs(plot.cells("phi") - exact(*plot.centres()[:2])).max())
        return np.log2(errors[0] / errors[1])

    def test_second_order_with_a_conductivity_that_follows_phi(self):
        inputs = """
            define: {u: 2 + exp(x) * sin(2*pi*y + 1) / 2}
            boundary: {x: {dirichlet: sqrt(2*u)}}
            heat: {conductivity: phi, source: (4*pi^2 - 1) * (u - 2)}
            time: {method: steady}"""
        for ratio in 2, 4:
            order = self.order(inputs, lambda x, y: np.sqrt(4 + np.exp(x) * np.sin(2 * np.pi * y + 1)),
                               f"amr.ratio={ratio}")
            self.assertGreater(order, 1.85, ratio)

    def test_second_order_where_a_joint_crosses_or_lies_on_a_levels_edge(self):
        inputs = """
            define: {joint: 0.5, k: "x < joint ? 1 : 100", smooth: sin(3*(x - joint)) * cos(2*pi*y + 1)}
            boundary: {x: {dirichlet: smooth/k + sin(2*pi*y)/10}}
            heat: {conductivity: k, source: (9 + 4*pi^2) * smooth + k * 0.4*pi^2 * sin(2*pi*y)}
            time: {method: steady}"""
        for joint in 0.5, 0.75:
            def exact(x, y, joint=joint):
                return (np.sin(3 * (x - joint)) * np.cos(2 * np.pi * y + 1) / np.where(x < joint, 1, 100)
                        + np.sin(2 * np.pi * y) / 10)
            self.assertGreater(self.order(inputs, exact, f"define.joint={joint}"), 1.85, joint)

    def test_what_comes_in_goes_out_through_every_kind_of_wall(self):
        for ratio in 2, 4:
            with self.subTest(ratio=ratio):
                self.solid(WAVY, GRIDS[3], WALLS, NEAR_WALLS, "time.method=steady", "heat.source=10*x - phi",
                           "heat.conductivity=[1 + x, 2 + phi/10, 0.5 + y*z]",
                           f"amr={{max_level: {4 // ratio}, ratio: {ratio}}}")
                flows = np.array([self.history()[-1][name] for name in ("source", *SIDES)])
                self.assertLess(abs(flows.sum()), 1e-10 * abs(flows).sum())

    def test_the_mesh_finds_a_hot_spot_and_settles(self):
        small = (INPUTS / "chip_hot_spot.yaml", "grid={n_cell: [8, 8, 12], lo: [4.5e-3, 3.5e-3, 0], "
                 "hi: [6.5e-3, 5.5e-3, 0.8e-3]}")
        refined = self.solid(*small)[-1]
        row = self.history()[-1]
        self.assertGreaterEqual(len(re.findall("^solved on", self.result.stdout, re.M)), 4)
        self.assertAlmostEqual(row["flow_zhi"], -1, delta=1e-9)
        self.assertEqual(len(refined.levels), 4)
        for level in refined.levels[:-1]:
            phi = level.fields["phi"]
            steps = np.sqrt(sum(np.gradient(phi, axis=axis)**2 for axis in range(3)))[1:-1, 1:-1, 1:-1]
            self.assertFalse((steps > 0.5)[level.uncovered[1:-1, 1:-1, 1:-1]].any())

        self.solid(*small, "amr.max_level=0", "grid.n_cell=[64,64,96]")
        uniform = self.history()[-1]
        for column in "phi_max", "hot_spot_phi":
            self.assertAlmostEqual(row[column], uniform[column], delta=0.01 * (uniform[column] - 298))
        self.assertLess(sum(refined.counts()), 64 * 64 * 96 / 4)

    def test_what_is_too_thin_is_judged_on_the_mesh_that_serves(self):
        inputs = """
            define: {half: 1/64, spot: abs(x - 0.5) < half && abs(y - 0.5) < half}
            grid: {n_cell: [16, 16, 4]}
            boundary: {z: {lo: insulated, hi: {dirichlet: 0}}}
            heat: {initial: 0}
            time: {method: steady, nsteps: 1}
            amr: {max_level: 2, refine: {where: abs(x - 0.5) < 0.1 && abs(y - 0.5) < 0.1}}"""
        loads = "heat.source=spot", "boundary.z.lo={flux: spot}", "heat.conductivity=1 + 9*spot"
        for load, method in zip(loads, ("steady", "implicit", "steady")):
            for half, is_thin in ("1/64", False), ("0.4/64", True):
                self.solid(inputs, load, "time.method=" + method, "define.half=" + half)
                self.assertEqual("too thin for the grid" in self.result.stderr, is_thin, (load, half))

    def test_a_finished_run_keeps_its_mesh_and_steps_can_go_on_from_it(self):
        run = (GRIDS[3], WALLS, "time.method=steady", "checkpoint={prefix: saved, every: 1}")
        steady = self.solid(WAVY, *run, "amr.max_level=1")[-1]
        saved = f"restart={self.folder}/saved_00001.hdf"
        self.assertIn(f"levels: cells={steady.counts()[0]}+{steady.counts()[1]}\n",
                      self.launch("heat3d", self.write(WAVY), *run, saved).stdout)
        later = self.solid(WAVY, *run, "amr.max_level=1", saved, "time={method: implicit, stop_time: 1e-8}")[-1]
        np.testing.assert_allclose(later.cells("phi"), steady.cells("phi"), atol=1e-5)

    def test_a_body_that_cannot_settle_says_so(self):
        self.refused("there is no steady state", self.write(WAVY), "time.method=steady", "heat.source=1")

    def test_a_closed_body_whose_sources_cancel_on_level_0(self):
        plot = self.solid("{grid: {n_cell: [32, 16, 1]}, heat: {source: cos(2*pi*x)}, time: {method: steady}}",
                          ELLS)[-1]
        self.assert_partly_refined(plot, 3)
        exact = np.cos(2 * np.pi * plot.centres()[0]) / (4 * np.pi**2)
        np.testing.assert_allclose(plot.cells("phi"), exact, atol=0.01 * exact.max())

    def test_a_value_that_only_a_fine_level_meets_is_named_with_its_level(self):
        self.refused("on level 2", self.write(WAVY), "time.method=steady",
                     "heat.conductivity=abs(x - 54.5/64) < 0.001 ? -1 : 1")


class Steps(Heat):
    def test_heat_is_kept_through_regrids(self):
        for (axes, ratio), method in zip(itertools.product(GRIDS, (2, 4)), itertools.cycle(METHODS)):
            with self.subTest(axes=axes, ratio=ratio, method=method):
                plots = self.solid(WAVY, GRIDS[axes], f"time={{method: {method}, dt: 4e-4}}",
                                   f"amr={{max_level: {4 // ratio}, ratio: {ratio}}}")
                self.assert_partly_refined(plots[-1], 1 + 4 // ratio)
                self.assert_regridded(plots)
                self.assert_conserved(plots, ["phi"])

    def test_a_nonlinear_body_with_every_kind_of_wall_balances(self):
        for method, dt in (*((method, 5e-4) for method in METHODS), ("implicit", "auto")):
            with self.subTest(method, dt=dt):
                plots = self.solid(WAVY, GRIDS[3], WALLS, NEAR_WALLS, f"time={{method: {method}, dt: {dt}}}",
                                   "heat={capacity: 1 + phi^2, conductivity: [1 + x, 2 + phi, 0.5 + y*z]}",
                                   "heat.source={shape: exp(-d/0.02), total: 700 + 1e5*t}")
                self.assert_regridded(plots)
                self.assert_balanced(plots, lambda x, y, z, phi: phi + phi**3 / 3, within=1e-10)

    def test_a_source_that_no_centre_sees_gives_its_total(self):
        for shape in "abs(x - 0.25) < 0.004", "abs(x - 0.3 - pace*t) < 0.005":
            first, last = self.solid(WAVY, f"heat.source={{shape: {shape}, total: 700}}",
                                     "time={method: implicit, dt: 5e-4}", "amr={every: 0, refine: {where: x < 0.5}}")
            self.assertAlmostEqual(last.total("phi") - first.total("phi"), 700 * last.time, delta=1e-10)

    def test_a_mode_decays_at_second_order_in_space_and_time(self):
        inputs = "{heat: {initial: sin(2*pi*x) * sin(2*pi*y + 1)}, time: {stop_time: 0.02}}"
        for method in METHODS[1:]:
            errors = []
            for n in 64, 128:
                plot = self.solid(inputs, ELLS, f"grid.n_cell=[{n},{n},1]",
                                  f"time={{method: {method}, dt: {0.08 / n}}}")[-1]
                x, y, _ = plot.centres()
                exact = np.sin(2 * np.pi * x) * np.sin(2 * np.pi * y + 1) * np.exp(-8 * np.pi**2 * plot.time)
                errors.append(abs(plot.cells("phi") - exact).max())
            self.assertGreater(np.log2(errors[0] / errors[1]), 1.85, (method, errors))

    def test_a_front_overshoots_only_where_a_levels_edge_cuts_it(self):
        inputs = """
            grid: {n_cell: [32, 32, 1], hi: [1, 10, 1]}
            boundary: {x: insulated, y: insulated}
            heat: {initial: "y > 5.1 ? 1 : 0"}
            time: {method: backward_euler, dt: 1e-4, nsteps: 3}
            amr: {max_level: 2}"""
        for refine, allowed in ("{gradient: phi, above: 0.01}", 1e-8), ("{where: x < 0.3}", 0.2):
            self.solid(inputs, "amr.refine=" + refine)
            self.assertLess(max(-self.history()["phi_min"].min(), self.history()["phi_max"].max() - 1), allowed)

    def test_subcycling_is_said_to_have_no_effect(self):
        expected = self.solid(WAVY, "time.method=implicit")[-1]
        self.assertNotIn("subcycle", self.result.stderr)
        self.assert_same(self.solid(WAVY, "time.method=implicit", "amr.subcycle=true")[-1], expected)
        self.assertIn("amr.subcycle has no effect", self.result.stderr)


class SameBits(Heat):
    HARD = (WALLS, NEAR_WALLS, "heat={conductivity: 1 + phi*x, capacity: 1 + phi*y}",
            "heat.source={shape: exp(-d/0.02), total: 70}", "history.probes={p: [0.2, 0.1, 0.5]}")

    def test_on_any_ranks_threads_and_boxes(self):
        for time in "time.method=steady", "time={method: implicit, accuracy: 0.01}":
            expected, history = self.solid(WAVY, GRIDS[3], *self.HARD, time)[-1], self.history().tolist()
            solves = re.findall("^solved.*", self.result.stdout, re.M)
            for ranks, threads, size in (None, 2, 7), (3, 1, 8):
                with self.subTest(time, ranks=ranks, threads=threads):
                    found = self.solid(WAVY, GRIDS[3], *self.HARD, time, f"grid.max_grid_size={size}", ranks=ranks,
                                       threads=threads)[-1]
                    self.assert_same(found, expected)
                    self.assertEqual(self.history().tolist(), history)
                    self.assertEqual(re.findall("^solved.*", self.result.stdout, re.M), solves)

    def test_through_a_restart_at_every_step(self):
        for time in "time={method: implicit, accuracy: 0.03}", "time={method: crank_nicolson, dt: 4e-4}":
            run = (GRIDS[3], *self.HARD, time, "amr.every=2", "checkpoint={prefix: saved, every: 1, keep: 100}")
            expected = self.solid(WAVY, *run)[-1]
            saved = sorted(self.folder.glob("saved_*.hdf"))
            self.assertGreater(len(saved), 3)
            for path in saved[:-1]:
                with self.subTest(time, path=path.name):
                    self.solid(WAVY, *run, f"restart={path}", "grid.max_grid_size=6")
                    self.assert_same(Plot(self.folder / expected.path.name), expected)
