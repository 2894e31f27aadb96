"""Plotfiles as yt reads them."""

import numpy as np
import yt

from harness import SamplePlotTest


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
