"""The example with its own loop over levels conserves, and follows the same scheme on its finest grid."""

import h5py
import numpy as np
from harness import ProgramTest, centres


class OwnLevels(ProgramTest):
    def test_the_disc_comes_back_as_on_the_finest_grid(self):
        x, y, _ = centres([128, 128, 1])
        uniform = 1.0 * (np.hypot(x - 0.5, y - 0.5) < 0.15)[0]
        for _ in range(320):
            uniform += 0.4 * (np.roll(uniform, 1, 0) + np.roll(uniform, 1, 1) - 2 * uniform)
        uniform = uniform.reshape(32, 4, 32, 4).mean(axis=(1, 3))

        results = []
        for ranks in (None, 3):
            change = float(self.launch("own_levels", ranks=ranks).stdout.split()[-1])
            self.assertLess(abs(change), 1e-13)
            results.append(self.field("disc.hdf")[0])
        np.testing.assert_array_equal(*results)
        self.assertAlmostEqual(results[0].mean(), uniform.mean(), delta=1e-14)
        np.testing.assert_allclose(results[0], uniform, atol=0.02)
        with h5py.File(self.folder / "disc.hdf") as file:
            self.assertLess(len(file["VTKHDF/Level2/CellData/phi"]), 128**2 / 2)
