"""heat3d with walls, materials and sources, against exact solutions and numpy."""

import math

import numpy as np

from harness import INPUTS, ProgramTest, centres


def quenched_slab(x, time, biot):
    """The series for a slab from -1 to 1, at 1 to begin with, that loses heat as dphi/dn = -biot phi."""
    lo = np.arange(60) * np.pi
    hi = lo + np.pi / 2
    for _ in range(60):
        root = (lo + hi) / 2
        below = root * np.tan(root) < biot
        lo, hi = np.where(below, root, lo), np.where(below, hi, root)
    weights = 4 * np.sin(root) / (2 * root + np.sin(2 * root)) * np.exp(-root**2 * time)
    return np.cos(x[..., None] * root) @ weights


class Walls(ProgramTest):
    def test_walls_at_0_and_1_settle_to_a_line(self):
        for axis, name in enumerate("xyz"):
            cells = [3, 2, 2]
            cells[axis] = 10
            _, phi = self.heat(self.write("{heat: {initial: 0}, time: {stop_time: 4}}"), f"grid.n_cell={cells}",
                               f"boundary.{name}={{lo: {{dirichlet: 0}}, hi: {{dirichlet: 1}}}}", ranks=2)
            np.testing.assert_allclose(phi, centres(cells)[axis], atol=1e-13)

    def test_the_composite_slab_carries_20_elevenths(self):
        _, phi = self.heat(INPUTS / "composite_slab.yaml", "time.stop_time=2", "grid.n_cell=[20,1,1]")
        kappa = np.where(np.arange(20) < 10, 1.0, 10.0)
        faces = np.concatenate([kappa[:1], 2 / (1 / kappa[1:] + 1 / kappa[:-1]), kappa[-1:]])
        line = phi.ravel()
        flux = faces * np.diff(np.concatenate([[-line[0]], line, [2 - line[-1]]])) * 20
        np.testing.assert_allclose(flux, 20 / 11, rtol=1e-11)

    def test_the_quenched_cube_converges_to_its_series(self):
        errors = []
        for n in (12, 24, 48):
            done, phi = self.heat(INPUTS / "quenched_cube.yaml", f"grid.n_cell={n}", threads=2)
            line = quenched_slab(centres((n, 1, 1), (-1, 0, 0))[0].ravel(), done["time"], biot=2)
            errors.append(np.sqrt(np.mean((phi - np.einsum("i,j,k", line, line, line))**2)))
        np.testing.assert_allclose(np.log2(np.divide(errors[:-1], errors[1:])), 2, atol=0.1)

    def test_the_heated_plate_settles_to_its_exact_solution(self):
        _, phi = self.heat(INPUTS / "heated_plate.yaml", "grid.n_cell=[64,64,1]")
        x, y, _ = centres((64, 64, 1))
        np.testing.assert_allclose(phi, np.sin(np.pi * x) * np.sinh(np.pi * y) / np.sinh(np.pi), atol=4e-4)

    def test_insulated_walls_conserve_and_zero_diffusivity_blocks(self):
        inputs = self.write("""
            grid: {n_cell: [20, 9, 7]}
            boundary: {x: {neumann: 0}, y: even, z: {neumann: 0}}
            heat: {diffusivity: "abs(x - 0.525) < 0.01 ? 0 : 1 + 9 * y * z",
                   initial: "x < 0.5 ? 2 + sin(9*x*y + z) : 0"}
            time: {nsteps: 2000}""")
        done, phi = self.heat(inputs, ranks=3)
        self.assertAlmostEqual(done["sum"] / math.fsum(self.field("out_00000.hdf").flat), 1, delta=1e-14)
        self.assertFalse(phi[..., 10:].any())
        self.assertLess(np.ptp(phi[..., :10]), 0.5)

    def test_matches_numpy_with_everything_varying(self):
        inputs = self.write("""
            grid: {n_cell: [12, 10, 8], hi: [1.5, 1, 1], max_grid_size: 5}
            boundary:
              x: {lo: {dirichlet: y + 50 * t}, hi: {robin: {a: 2 + z, b: 1, c: 100 * t}}}
              y: {neumann: x * z}
            heat: {initial: x * y + z}
            time: {dt: 1e-4, stop_time: 0.00305}""")
        x, y, z = centres((12, 10, 8), hi=(1.5, 1, 1))
        dx = (0.125, 0.1, 0.125)
        for diffusivity, source in ((1 + x * y, np.sin(z + x)), (2 + 0 * x, np.sin(z + x)), (1 + x * y, 3 + 0 * x)):
            phi = x * y + z
            kappa = np.pad(np.pad(diffusivity, [(1, 1), (0, 0), (0, 0)], "wrap"), [(0, 0), (1, 1), (1, 1)], "edge")
            for step in range(31):
                t, a = step * 1e-4, 2 + z[..., -1]
                u = np.pad(phi, 1, "wrap")
                u[1:-1, 1:-1, 0] = 2 * (y[..., 0] + 50 * t) - phi[..., 0]
                u[1:-1, 1:-1, -1] = (100 * t - phi[..., -1] * (a / 2 - 1 / dx[0])) / (a / 2 + 1 / dx[0])
                for side in (0, -1):
                    u[1:-1, side, 1:-1] = phi[:, side] + dx[1] * (x * z)[:, side]
                rate = source.copy()
                for axis in range(3):
                    for shift in (1, -1):
                        face = 2 / (1 / kappa + 1 / np.roll(kappa, shift, 2 - axis))
                        rate += (face * (np.roll(u, shift, 2 - axis) - u))[1:-1, 1:-1, 1:-1] / dx[axis]**2
                phi = phi + min(1e-4, 0.00305 - t) * rate
            done, result = self.heat(inputs, f"heat.diffusivity={'1 + x*y' if np.ptp(diffusivity) else 2}",
                                     f"heat.source={'sin(z + x)' if np.ptp(source) else 3}", ranks=3)
            self.assertEqual((done["steps"], done["time"]), (31, 0.00305))
            np.testing.assert_allclose(result, phi, rtol=1e-12, atol=1e-13)

    def test_blocked_passes_keep_the_bits_with_walls_and_materials(self):
        common = [INPUTS / "quenched_cube.yaml", "grid.n_cell=[30,21,18]", "time.nsteps=25", "heat.diffusivity=2 + x*y",
                  "heat.source=z", "boundary.y={dirichlet: x - z}"]
        _, expected = self.heat(*common, "run.steps_per_pass=1")
        for steps, ranks in ((2, 3), (3, 2), (4, 1)):
            _, phi = self.heat(*common, f"run.steps_per_pass={steps}", ranks=ranks, threads=2)
            self.assertEqual(phi.tobytes(), expected.tobytes())
