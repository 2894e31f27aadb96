"""gray_scott against the same scheme in numpy."""

import numpy as np
from harness import INPUTS, ProgramTest, centres

CELLS = (20, 12, 9)
PROBLEM = """
grid: {n_cell: [20, 12, 9], hi: [0.2, 0.15, 0.1]}
boundary: {y: even}
gray_scott: {u: 0.6 + x, v: 0.2 + y * z * 10, noise: 0.2, seed: 77, feed: 0.03, kill: 0.055}
time: {dt: 0.4, nsteps: 100}
"""


def uniform(seed, i, j, k, draw):
    # numpy adds 1 to the counter before it uses it.
    counter = (i + (j << 32) + (k << 64) + (draw << 96) - 1) % 2**256
    return np.random.Generator(np.random.Philox(counter=counter, key=seed)).random()


def laplacian(field, dx):
    padded = np.pad(np.pad(field, ((1, 1), (0, 0), (1, 1)), "wrap"), ((0, 0), (1, 1), (0, 0)), "edge")
    return sum((np.roll(padded, 1, axis) + np.roll(padded, -1, axis) - 2 * padded) / dx[2 - axis]**2
               for axis in range(3))[1:-1, 1:-1, 1:-1]


class GrayScott(ProgramTest):
    def final(self, *overrides, **options):
        _, plot = self.simulate("gray_scott", self.write(PROBLEM), *overrides, **options)
        return np.array([self.field(plot, name) for name in "uv"])

    def test_matches_numpy_from_the_seed_on(self):
        hi = (0.2, 0.15, 0.1)
        x, y, z = centres(CELLS, hi=hi)
        dx = np.divide(hi, CELLS)
        noise = [np.reshape([uniform(77, i, j, k, n) for k, j, i in np.ndindex(x.shape)], x.shape) for n in (0, 1)]
        u, v = np.array([0.6 + x, 0.2 + y * z * 10]) * (1 + 0.2 * (2 * np.array(noise) - 1))
        for _ in range(100):
            u, v = (u + 0.4 * (2e-5 * laplacian(u, dx) - u * v * v + 0.03 * (1 - u)),
                    v + 0.4 * (1e-5 * laplacian(v, dx) + u * v * v - 0.085 * v))
        self.assertGreater(np.ptp(v), 1e-3)
        np.testing.assert_allclose(self.final("run.steps_per_pass=2"), [u, v], rtol=0, atol=1e-12)

    def test_a_seeded_run_has_the_same_bits_on_any_ranks(self):
        alone = self.final("run.steps_per_pass=1")
        np.testing.assert_array_equal(self.final("run.steps_per_pass=3", "grid.max_grid_size=7", ranks=3), alone)
        self.assertFalse(np.any(self.final("gray_scott.seed=78") == alone))

    def test_refuses_bad_values(self):
        sample = INPUTS / "gray_scott" / "labyrinth.yaml"
        self.refused("gray_scott.du: must not be negative", sample, "gray_scott.du=-1", app="gray_scott")
        self.refused("above the stability limit", sample, "time.dt=5", app="gray_scott")
        self.refused("time.method", sample, "time.method=steady", app="gray_scott")
