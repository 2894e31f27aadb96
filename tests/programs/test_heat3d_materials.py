"""heat3d's blocked steps through real materials and walls, against the same finite volumes in numpy."""

import h5py
import numpy as np
from harness import ProgramTest, centres

HI = (1, 0.8, 0.6)
JOB = """
grid: {hi: [1, 0.8, 0.6]}
heat: {initial: 1 + x*y + sin(5*z)}
boundary:
  x:
    lo: {dirichlet: 1 + y + 300*t}
    hi: {flux: 5*exp(-20*(y - 100*t)^2)}
  y:
    lo: {convection: {h: 7 + x, ambient: 2 + 500*t}, flux: z}
    hi: {where: x < 0.5, then: {flux: 3}, else: {dirichlet: 0.5}}
time: {dt: 1e-4, nsteps: 23}
"""
# Each has heat3d's keys, and then the conductivity along each axis, the capacity and the source.
MATERIALS = [
    ("conductivity: 2, capacity: 3, source: 4", lambda x, y, z: ([2] * 3, 3, 4)),
    ("conductivity: [1, 2, 3], source: 9*y", lambda x, y, z: ([1, 2, 3], 1, 9 * y)),
    ("conductivity: 'x + y < 0.9 ? 0.1 : 3'", lambda x, y, z: ([np.where(x + y < 0.9, 0.1, 3)] * 3, 1, 0)),
    ("conductivity: [1 + x, 2, 1 + y*z], capacity: 2, source: x", lambda x, y, z: ([1 + x, 2, 1 + y * z], 2, x)),
    ("capacity: 1 + x*z, source: 2", lambda x, y, z: ([1] * 3, 1 + x * z, 2)),
    ("conductivity: 1 + y, capacity: 2 - x, source: 9*z", lambda x, y, z: ([1 + y] * 3, 2 - x, 9 * z)),
]


def by_numpy(cells, material):
    x, y, z = centres(cells, hi=HI)
    dx, dy, dz = np.divide(HI, cells)
    conductivities, capacity, source = material(x, y, z)
    kx, ky, kz = (k + 0 * x for k in conductivities)
    phi = 1 + x * y + np.sin(5 * z)
    for t in 1e-4 * np.arange(23):
        heat = source + 0 * x
        for axis, k, d in (2, kx, dx), (1, ky, dy), (0, kz, dz):
            flow = 2 / (1 / k + 1 / np.roll(k, -1, axis)) * (np.roll(phi, -1, axis) - phi) / d**2
            if axis != 0:
                np.moveaxis(flow, axis, 0)[-1] = 0
            heat += flow - np.roll(flow, 1, axis)
        heat[:, :, 0] += (2 * kx * (1 + y + 300 * t - phi) / dx**2)[:, :, 0]
        heat[:, :, -1] += (5 * np.exp(-20 * (y - 100 * t)**2) / dx)[:, :, -1]
        wall = (z + (7 + x) * (2 + 500 * t) + 2 * ky / dy * phi) / (7 + x + 2 * ky / dy)
        heat[:, 0] += (2 * ky * (wall - phi) / dy**2)[:, 0]
        heat[:, -1] += np.where(x < 0.5, 3 / dy, 2 * ky * (0.5 - phi) / dy**2)[:, -1]
        phi = phi + 1e-4 * heat / capacity
    return phi


class Materials(ProgramTest):
    def job(self, cells, keys):
        return self.write(JOB.replace("heat: {", f"heat: {{{keys}, ")), f"grid.n_cell={cells}"

    def test_each_kind_in_three_dimensions_and_in_two(self):
        for cells in [12, 9, 7], [12, 9, 1]:
            for keys, material in MATERIALS:
                with self.subTest(cells=cells, keys=keys):
                    _, phi = self.heat(*self.job(cells, keys), "run.steps_per_pass=4")
                    np.testing.assert_allclose(phi, by_numpy(cells, material), rtol=0, atol=1e-13)

    def test_a_wall_takes_its_cells_conductivity_from_an_array_or_a_table(self):
        for fineness in 1, 3:
            with self.subTest(fineness):
                image = np.random.default_rng(16).uniform(0.5, 2, fineness * np.array([7, 9, 12]))
                with h5py.File(self.folder / "image.h5", "w") as file:
                    file["k"] = image
                cells = image[(slice(fineness // 2, None, fineness),) * 3]
                _, phi = self.heat(*self.job([12, 9, 7], "conductivity: image*ramp(y)"),
                                   "define={image: {file: image.h5, dataset: k}, ramp: {table: [[0, 1], [1, 2]]}}")
                expected = by_numpy([12, 9, 7], lambda x, y, z: ([cells * (1 + y)] * 3, 1, 0))
                np.testing.assert_allclose(phi, expected, rtol=0, atol=1e-13)

    def test_the_same_bits_with_any_passes_and_boxes_and_through_a_restart(self):
        job = self.job([12, 9, 7], MATERIALS[-1][0])
        _, whole = self.heat(*job, "run.steps_per_pass=1")
        job += ("checkpoint={prefix: chk, every: 100}",)
        first = self.launch("heat3d", *job, "run.steps_per_pass=3", "time.nsteps=10", "grid.max_grid_size=5", ranks=3)
        self.assertIn("steps_per_pass=3", first.stdout)
        self.launch("heat3d", *job, "run.steps_per_pass=4", "restart=latest", "plot={prefix: again}", threads=2)
        np.testing.assert_array_equal(self.field("again_00023.hdf"), whole)

    def test_it_says_what_rules_out_blocking(self):
        job = self.job([4, 4, 4], "capacity: 2")
        for change, why in [("heat.balance=true", "heat.balance is on"), ("heat.conductivity=phi^2", "depends on phi"),
                            ("heat.source=t", "the source varies in time"),
                            ("boundary.y.lo.convection.h=1+t", "its h or its where varies in time"),
                            ("heat.conductivity=x<0.8", "touches a conductivity of 0")]:
            with self.subTest(change):
                self.assertRegex(self.launch("heat3d", *job, change).stdout, rf"steps_per_pass=1 \(.*{why}")
                self.assertRegex(self.launch("heat3d", *job, change, "run.steps_per_pass=4", status=2).stderr,
                                 f"run.steps_per_pass: 4 is not possible, because .*{why}")

    def test_a_diffusion_takes_the_same_steps(self):
        job = (*self.job([12, 9, 7], MATERIALS[-1][0]), "time.dt=auto")
        done, phi = self.heat(*job)
        other, balanced = self.heat(*job, "heat.balance=true", "history.every=100")
        self.assertEqual(done["time"], other["time"])
        np.testing.assert_allclose(phi, balanced, rtol=0, atol=1e-13)
