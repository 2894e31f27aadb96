"""history.probes: the state's values at named points."""

import itertools
import json

import numpy as np
from harness import ProgramTest

LINEAR = "1 + 2*x - 3*y + 5*z"
BOX = f"""
grid: {{n_cell: [6, 5, 4], lo: [-1, 0, 2], hi: [0.5, 0.3, 3]}}
boundary:
  x: {{dirichlet: {LINEAR}}}
  y: {{lo: {{neumann: 3}}, hi: {{robin: {{a: 2, b: 1, c: 2 * ({LINEAR}) - 3}}}}}}
  z: {{lo: {{extrapolate: 1}}, hi: {{where: x < 0, then: {{dirichlet: {LINEAR}}}, else: {{neumann: 5}}}}}}
heat: {{initial: {LINEAR}}}
time: {{nsteps: 0}}
"""
# Corners, edges, walls, the half cells beside them, and the inside.
POINTS = list(itertools.product((-1, -0.95, -0.3, 0.5), (0, 0.17, 0.29, 0.3), (2, 2.4, 3)))
PROBES = "history.probes=" + json.dumps({f"p{n}": point for n, point in enumerate(POINTS)})
CUBE = "{grid: {n_cell: 4}, time: {nsteps: 0}}"


class Probes(ProgramTest):
    def test_exact_on_a_linear_field_up_to_walls_edges_and_corners(self):
        self.launch("heat3d", self.write(BOX), PROBES)
        (row,) = self.history().tolist()
        np.testing.assert_allclose(row[5:], [1 + 2 * x - 3 * y + 5 * z for x, y, z in POINTS], rtol=1e-14)

    def test_the_same_bits_on_any_ranks_and_boxes_and_no_effect_on_the_run(self):
        run = "heat3d", self.write(BOX), "heat.initial=sin(5*x + 9*y*z)", "time.nsteps=5", "history.every=1"
        self.launch(*run, "history.file=plain.csv")
        self.launch(*run, PROBES)
        self.launch(*run, PROBES, "history.file=three.csv", "grid.max_grid_size=2", ranks=3)
        self.assertEqual((self.folder / "three.csv").read_text(), (self.folder / "history.csv").read_text())
        self.assertEqual([row[:5] for row in self.history().tolist()], self.history("plain.csv").tolist())

    def test_a_wall_gives_its_value_at_the_rows_time_and_a_periodic_axis_wraps(self):
        self.launch("heat3d", self.write(CUBE), "heat={initial: y, diffusivity: 0}", "time={dt: 0.25, nsteps: 2}",
                    "boundary.x.dirichlet=7 + t", "history.probes={wall: [1, 0.5, 0.5], seam: [0.5, 0, 0]}")
        np.testing.assert_allclose(self.history()["wall_phi"], [7, 7.25, 7.5], rtol=1e-15)
        self.assertEqual(list(self.history()["seam_phi"]), [0.5] * 3)

    def test_a_column_for_each_component_after_the_apps_own(self):
        self.launch("wave3d", self.write(CUBE), "wave={u: 1 + x, v: 2 + x}",
                    "boundary.x={lo: {where: y < 0.5, then: {dirichlet: 4}, else: {extrapolate: 0}}, "
                    "hi: {dirichlet: 3 + t}}",
                    "history.probes={fixed: [0, 0.2, 0], open: [0, 0.8, 0], driven: [1, 0, 0]}")
        row = self.history()[0]
        self.assertEqual(row.dtype.names[8:],
                         ("energy", "fixed_u", "fixed_v", "open_u", "open_v", "driven_u", "driven_v"))
        # v is 0 where u is held, and is extrapolated where u's condition changes.
        np.testing.assert_allclose(row.tolist()[9:], [4, 0, 1.125, 2.125, 3, 3], atol=1e-14)

    def test_an_apps_words_on_a_split_wall(self):
        self.launch("euler3d", self.write(CUBE), "euler={density: 2, pressure: 1, vy: 3}",
                    "boundary.y={lo: {where: x < 1/2, then: outflow, else: reflect}, hi: outflow}",
                    "history.probes={open: [0.2, 0, 0], solid: [0.8, 0, 0]}")
        row = self.history()[0]
        self.assertEqual((row["open_momentum_y"], row["solid_momentum_y"], row["solid_density"]), (6, 0, 2))

    def test_the_walls_of_an_app_that_names_none_or_only_some(self):
        inputs = self.write("{grid: {n_cell: 4}, time: {nsteps: 0}, boundary: {x: {dirichlet: 9}}, "
                            "history: {probes: {lo: [0, 0.5, 0.5], hi: [1, 0.5, 0.5]}}}")
        for mode, expected in {"hold": (9, 9), "ghosts": (9, 9), "stop": (0, 7)}.items():
            with self.subTest(mode):
                self.launch("driver_app", inputs, f"mode={mode}")
                np.testing.assert_allclose(self.history()[0][["lo_phi", "hi_phi"]].tolist(), expected, atol=1e-14)

    def test_a_point_that_misses_a_wall_by_rounding_is_on_it(self):
        self.launch("heat3d", self.write(BOX), "history.probes={a: [0, 3 * 0.1, 2], b: [0, 0.3, 2]}")
        self.assertEqual(self.history()["a_phi"], self.history()["b_phi"])

    def test_refuses_bad_probes(self):
        for value, words in {"{a: [0, 0.31, 2]}": "history.probes.a: y = 0.31 is outside the domain",
                             "{a: [0, 0]}": "history.probes.a: expected one number or a list of three",
                             "{a: [x, 0, 2]}": "history.probes.a[0]: expected a finite number",
                             "{'a,b': [0, 0, 2]}": "a probe's name has only letters",
                             "[0, 0, 2]": "history.probes: expected a map"}.items():
            with self.subTest(value):
                self.refused(words, self.write(BOX), f"history.probes={value}")
        self.assertFalse((self.folder / "history.csv").exists())
