"""Plotfiles as VTK reads them, without ParaView."""

import numpy as np
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOHDF import vtkHDFReader

from harness import SamplePlotTest


def blocks(path):
    """For each box, the columns x, y, z, phi and product."""
    reader = vtkHDFReader()
    reader.SetFileName(str(path))
    reader.Update()
    mesh = reader.GetOutputDataObject(0)
    walk = mesh.NewIterator()
    walk.InitTraversal()
    while not walk.IsDoneWithTraversal():
        block = walk.GetCurrentDataObject()
        centres = vtkCellCenters()
        centres.SetInputData(block)
        centres.Update()
        arrays = [centres.GetOutput().GetPoints().GetData(), *map(block.GetCellData().GetArray, ("phi", "product"))]
        yield np.column_stack([vtk_to_numpy(array) for array in arrays])
        walk.GoToNextItem()


class Vtk(SamplePlotTest):
    def test_values_and_coordinates(self):
        for name in ("plots/line_00010.hdf", "bare.hdf"):
            x, y, z, phi, product = np.vstack(list(blocks(self.folder / name))).T
            for found, expected in zip((x, y, z), (self.x, self.y, self.z)):
                np.testing.assert_allclose(np.sort(found), np.sort(expected.ravel()), rtol=1e-6)
            np.testing.assert_allclose(phi, x + 10 * y + 100 * z, rtol=1e-6)
            np.testing.assert_allclose(product, x * y * z, rtol=1e-6)
