"""Plotfiles as ParaView reads them."""

import numpy as np
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy

from harness import RefinedPlotTest, SamplePlotTest
from plot_harness import StaggeredPlotTest
from test_tracers import WIND, TracerTest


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


class Particles(TracerTest):
    def test_each_time_has_its_points_and_attributes_even_with_none_left(self):
        self.launch("euler3d", self.write(WIND), "boundary.x=outflow", "euler.vy=0.1 * x", "time.stop_time=2",
                    "plot.interval=0.7", ranks=3)
        series = simple.OpenDataFile(str(self.folder / "out_particles.hdf.series"))
        self.assertEqual(list(series.TimestepValues), [time for _, time in self.series("out")])
        counts = []
        for index, time in enumerate(series.TimestepValues):
            series.UpdatePipeline(time)
            grid = series.GetClientSideObject().GetOutputDataObject(0)
            counts.append(grid.GetNumberOfPoints())
            ids, points, velocities = self.tracers(index)
            if counts[-1]:
                found, vy = (vtk_to_numpy(grid.GetPointData().GetArray(name)) for name in ("id", "vy"))
                order = np.argsort(found)
                self.assert_same((found[order], vtk_to_numpy(grid.GetPoints().GetData())[order], vy[order]),
                                 (ids, points, velocities[:, 1]))
                self.assertEqual(grid.GetCell(0).GetNumberOfPoints(), len(ids))
        self.assertEqual(counts, [48, 32, 0, 0])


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
