"""yt's integrals, slices and probes of refined runs, on random domains."""

import numpy as np
import yt
from amr_harness import RandomDomainTest


class Yt(RandomDomainTest):
    def test_random_domains(self):
        yt.set_log_level("error")
        for seed, (pick, name, plot) in enumerate(self.random_plots(12)):
            with self.subTest(seed=seed):
                data = yt.load(plot.path)
                self.assertEqual(float(data.current_time), plot.time)
                self.check_integrals(data, name, plot)
                finest = plot.finest(name)
                for n, (point, cell) in enumerate(self.random_cells(pick, plot, 1)):
                    self.assertEqual(data.point(point)["gdf", name].d.tolist(), [finest[cell]])
                    self.check_slice(data, name, plot, (seed + n) % 3, point, cell)

    def check_integrals(self, data, name, plot):
        cells = data.all_data()
        values, volumes = cells["gdf", name].d, cells["index", "cell_volume"].to_value("code_length**3")
        np.testing.assert_array_equal(np.sort(values), np.sort(plot.cells(name)))
        np.testing.assert_allclose(values @ volumes, plot.total(name), rtol=1e-11)
        for axis, ours, start in zip("xyz", plot.centres(), plot.levels[0].lo):
            np.testing.assert_allclose((cells["index", axis].to_value("code_length") - start) * values @ volumes,
                                       plot.integral((ours - start) * plot.cells(name)), rtol=1e-11)

    def check_slice(self, data, name, plot, axis, point, cell):
        cut, level = data.slice(axis, point[axis]), plot.levels[-1]
        areas = cut["index", "cell_volume"].to_value("code_length**3") / cut["index", "d" + "xyz"[axis]].d
        area = np.prod(np.delete(level.hi - level.lo, axis))
        plane = plot.finest(name).take(cell[2 - axis], 2 - axis)
        np.testing.assert_allclose([areas.sum(), areas @ cut["gdf", name].d], [area, area * plane.mean()], rtol=1e-11)
