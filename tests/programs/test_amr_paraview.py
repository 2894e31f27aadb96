"""ParaView's integrals, slices and probes of refined runs, on random domains."""

import numpy as np
from amr_harness import RandomDomainTest
from paraview import servermanager, simple
from vtkmodules.util.numpy_support import vtk_to_numpy


def integrals(source, *names):
    cells = servermanager.Fetch(simple.IntegrateVariables(source)).GetCellData()
    return [cells.GetArray(name).GetValue(0) for name in names]


class ParaView(RandomDomainTest):
    def views(self, seed):
        return "true" if seed % 3 else "false"

    def test_random_domains(self):
        for seed, (pick, name, plot) in enumerate(self.random_plots(12)):
            with self.subTest(seed=seed):
                reader = simple.OpenDataFile(str(plot.path))
                finest, level = plot.finest(name), plot.levels[-1]
                size = level.hi - level.lo
                np.testing.assert_allclose(integrals(reader, "Volume", name), [size.prod(), plot.total(name)],
                                           rtol=1e-10)
                for n, (point, cell) in enumerate(self.random_cells(pick, plot, 1)):
                    probe = simple.ProbeLocation(reader)
                    probe.ProbeType.Center = list(point)
                    found = servermanager.Fetch(probe).GetPointData().GetArray(name)
                    self.assertEqual(vtk_to_numpy(found).tolist(), [finest[cell]])

                    axis = (seed + n) % 3
                    cut = simple.Slice(reader)
                    cut.SliceType.Origin, cut.SliceType.Normal = list(point), list(np.eye(3)[axis])
                    area = size.prod() / size[axis]
                    # A slice's points are floats.
                    np.testing.assert_allclose(integrals(cut, "Area", name),
                                               [area, area * finest.take(cell[2 - axis], 2 - axis).mean()], rtol=1e-5)
