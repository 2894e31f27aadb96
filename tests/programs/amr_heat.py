"""What the tests of heat3d on refined meshes share."""

import numpy as np
from amr_harness import AmrTest

SIDES = [f"flow_{axis}{side}" for axis in "xyz" for side in ("lo", "hi")]

# The levels follow a point across the periodic edge, wherever the heat is.
WAVY = """
define: {pace: 120, d: "(fmod(x - 0.85 - pace*t + 100.5, 1) - 0.5)^2 + (y - 0.5)^2 + (z - 0.5)^2"}
grid: {n_cell: [16, 12, 1]}
heat: {initial: 2 + sin(2*pi*x) * cos(2*pi*y) + 0.5*sin(2*pi*(x + z)), balance: true}
time: {stop_time: 0.002}
amr: {max_level: 2, block: 4, every: 1, buffer: 0, refine: {where: sqrt(d) < 0.15 / (1 + level)}}
"""
GRIDS = {1: "grid.n_cell=[32,1,1]", 2: "grid.n_cell=[16,12,1]", 3: "grid.n_cell=[12,12,10]"}

WALLS = """boundary={
  x: {lo: {dirichlet: 2 + y*sin(900*t)}, hi: {convection: {h: 5 + z, ambient: 1 + 100*t}}},
  y: {lo: {where: x < 0.75, then: {flux: 3*x}, else: {robin: {a: 2, b: 1, c: 1}}}, hi: {neumann: x - z}},
  z: {lo: insulated, hi: {radiation: {emissivity: 0.5, ambient: 100}}}}"""
NEAR_WALLS = "amr.refine={where: 'abs(x - 0.1 - pace*t*3) < 0.1 && (y < 0.2 || z > 0.8 && y > 0.7)'}"


class Heat(AmrTest):
    def solid(self, inputs, *overrides, **options):
        return self.start("heat3d", inputs, *overrides, **options)

    def assert_balanced(self, plots, heat=lambda x, y, z, phi: phi, within=1e-13):
        """Checks `stored` and `supplied` against the plots. `heat` is the capacity's integral over phi."""
        totals = np.array([plot.integral(heat(*plot.centres(), plot.cells("phi"))) for plot in plots])
        history = self.history()
        for column in "stored", "supplied":
            np.testing.assert_allclose(history[column][[plot.step for plot in plots]], totals - totals[0],
                                       rtol=0, atol=within * abs(totals).max(), err_msg=column)
