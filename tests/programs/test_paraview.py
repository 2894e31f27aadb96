"""Plotfiles as ParaView reads them."""

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

from harness import RefinedPlotTest, SamplePlotTest
from plot_harness import StaggeredPlotTest


class ParaView(SamplePlotTest):
    def test_values_coordinates_and_time(self):
        series = simple.OpenDataFile(str(self.folder / "plots/line.hdf.series"))
        self.assertEqual(list(series.TimestepValues), [0.125, 0.375])
        for reader in (series, simple.OpenDataFile(str(self.folder / "bare.hdf"))):
            points = servermanager.Fetch(simple.MergeBlocks(simple.CellCenters(reader), MergePoints=0))
            x, y, z = vtk_to_numpy(points.GetPoints().GetData()).T
            for found, expected in zip((x, y, z), (self.x, self.y, self.z)):
                np.testing.assert_allclose(np.sort(found), np.sort(expected.ravel()), rtol=1e-6)
            values = points.GetPointData()
            np.testing.assert_allclose(vtk_to_numpy(values.GetArray("phi")), x + 10 * y + 100 * z, rtol=1e-6)
            np.testing.assert_allclose(vtk_to_numpy(values.GetArray("product")), x * y * z, rtol=1e-6)


class Options(StaggeredPlotTest):
    def test_it_sees_the_means_of_the_chosen_fields(self):
        reader = simple.OpenDataFile(str(self.folder / "a.hdf"))
        points = servermanager.Fetch(simple.MergeBlocks(simple.CellCenters(reader), MergePoints=0))
        order = np.lexsort(vtk_to_numpy(points.GetPoints().GetData()).T)
        self.assertEqual(set(reader.CellData.keys()) - {"vtkGhostType"}, set(self.nodal))
        for name in self.nodal:
            values = vtk_to_numpy(points.GetPointData().GetArray(name))
            np.testing.assert_array_equal(values[order], self.means(name).ravel())


class Refined(RefinedPlotTest):
    def test_each_point_is_in_one_cell_of_the_finest_level_there(self):
        for name in self.uncovered:
            with self.subTest(name):
                cells = simple.CellSize(simple.OpenDataFile(str(self.folder / name)))
                points = servermanager.Fetch(simple.MergeBlocks(simple.CellCenters(cells), MergePoints=0))
                phi, volumes = (vtk_to_numpy(points.GetPointData().GetArray(key)) for key in ("phi", "Volume"))
                self.assert_cells(name, *vtk_to_numpy(points.GetPoints().GetData()).T, phi, volumes)
