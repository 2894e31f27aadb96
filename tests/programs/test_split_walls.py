"""Walls that `where` splits, in input files."""

import numpy as np
from harness import ProgramTest, centres

# phi = 1 + x + 2 y meets every condition only on its own part of the wall.
PLATE = """
define:
  exact: 1 + x + 2*y
  left: x < 3/8
grid: {n_cell: [16, 12, 1]}
boundary:
  x: {dirichlet: exact}
  y:
    lo:
      where: left
      then: {dirichlet: "left ? exact : 99"}
      else: {neumann: "left ? 99 : -2"}
    hi:
      where: left
      then: {robin: {a: 3, b: 1, c: "left ? 3*exact + 2 : 99"}}
      else: {where: x < 3/4, then: {neumann: 2}, else: {dirichlet: exact}}
heat: {initial: exact}
"""


class SplitWalls(ProgramTest):
    def test_each_part_keeps_its_own_condition(self):
        x, y, _ = centres((16, 12, 1))
        for method in (["time.nsteps=40"], ["time={method: steady, tolerance: 1e-13}", "heat.initial=0"]):
            with self.subTest(method):
                _, phi = self.heat(self.write(PLATE), *method, ranks=3)
                np.testing.assert_allclose(phi, 1 + x + 2 * y, atol=1e-10)

    def test_a_split_in_time_is_one_wall_and_then_the_other(self):
        problem = self.write("grid: {n_cell: [8, 6, 4]}\nheat: {initial: x*y}\ntime: {dt: 2^-10, nsteps: 5}\n")
        self.launch("heat3d", problem, "boundary.x={dirichlet: y}", "checkpoint={prefix: first, every: 5}")
        _, in_turn = self.heat(problem, "boundary.x=even", "restart=first_00005.hdf", "time.nsteps=9")
        _, split = self.heat(problem, "boundary.x={where: t < 4.5/2^10, then: {dirichlet: y}, else: even}",
                             "time.nsteps=9", ranks=2)
        np.testing.assert_array_equal(split, in_turn)

    def test_a_condition_that_is_nan_is_named(self):
        for wall in ("{dirichlet: 1}", "{flux: 1}"):
            self.refused("boundary.y.where: is nan", self.write(PLATE), "time.nsteps=1",
                         f"boundary.y={{where: sqrt(x - 0.5), then: {wall}, else: even}}")

    def test_a_missing_part_is_named(self):
        self.refused("boundary.y.else: is required", self.write(PLATE), "time.nsteps=1",
                     "boundary.y={where: x, then: even}")
