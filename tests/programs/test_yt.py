"""Plotfiles as yt reads them."""

import h5py
import numpy as np
import yt

from harness import ProgramTest, RefinedPlotTest, SamplePlotTest


class Yt(SamplePlotTest):
    def test_values_coordinates_and_time(self):
        yt.set_log_level("error")
        data = yt.load(self.folder / "plots/line_00010.hdf")
        self.assertEqual(float(data.current_time), 0.375)
        self.assertEqual(tuple(data.periodicity), (True, False, False))
        cells = data.all_data()
        x, y, z = (cells["index", axis].to_value("code_length") for axis in "xyz")
        for found, expected in zip((x, y, z), (self.x, self.y, self.z)):
            np.testing.assert_allclose(np.sort(found), np.sort(expected.ravel()), rtol=1e-14)
        np.testing.assert_allclose(cells["gdf", "phi"].d, x + 10 * y + 100 * z, rtol=1e-14)
        np.testing.assert_allclose(cells["gdf", "product"].d, x * y * z, rtol=1e-13)


class Refined(RefinedPlotTest):
    def test_each_point_is_in_one_cell_of_the_finest_level_there(self):
        yt.set_log_level("error")
        for name in self.uncovered:
            with self.subTest(name):
                cells = yt.load(self.folder / name).all_data()
                x, y, z = (cells["index", axis].to_value("code_length") for axis in "xyz")
                self.assert_cells(name, x, y, z, cells["gdf", "phi"].d,
                                  cells["index", "cell_volume"].to_value("code_length**3"))


class WalledGrids(ProgramTest):
    def test_every_covering_grid_is_whole_and_the_header_keeps_the_true_corners(self):
        yt.set_log_level("error")
        random = np.random.default_rng(1)
        grids = [(np.array([10, 10, 1]), np.array([-0.1, 0, 0]), np.array([0.2, 1, 1]))]
        for _ in range(24):
            scale = 10.0 ** random.integers(-6, 7)
            lo = scale * random.integers(-30, 30, 3) / 10
            grids.append((random.integers(1, 24, 3), lo, lo + scale * random.integers(1, 40, 3) / 10))
        (self.folder / "grids").write_text(" ".join(str(value) for grid in grids for part in grid for value in part))
        self.launch("scenarios", "plot_grids", "grids")
        for n, (cells, lo, hi) in enumerate(grids):
            with self.subTest(cells=cells, lo=lo, hi=hi):
                data = yt.load(self.folder / f"grid_{n}.hdf")
                i, j, k = np.indices(cells)
                phi = i + 100 * j + 10000 * k
                whole = data.covering_grid(0, data.domain_left_edge, data.domain_dimensions)
                np.testing.assert_array_equal(whole["gdf", "phi"].d, phi)
                skip = (cells - 1) // 3
                part = data.covering_grid(0, data.domain_left_edge + skip * whole.dds, cells - skip)
                np.testing.assert_array_equal(part["gdf", "phi"].d, phi[skip[0]:, skip[1]:, skip[2]:])
                self.assertEqual(data.box(lo, hi)["gdf", "phi"].size, phi.size)
                moved = np.maximum(lo - data.domain_left_edge.d, data.domain_right_edge.d - hi)
                self.assertTrue((moved <= 2 * cells * np.spacing(np.abs([lo, hi, hi - lo]).max(axis=0))).all(), moved)
                with h5py.File(self.folder / f"grid_{n}.hdf") as file:
                    np.testing.assert_array_equal([file["ashlar"].attrs[name] for name in ("lo", "hi")], [lo, hi])
                    np.testing.assert_array_equal(file["VTKHDF"].attrs["Origin"], lo)
