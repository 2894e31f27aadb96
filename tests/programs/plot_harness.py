"""What the tests of plotfiles with a choice of fields, units and unaveraged values share."""

import numpy as np

from harness import ProgramTest


def bowl(name, nodal, cells=(8, 6, 4)):
    """The exact [k, j, i] values of a component of the `plot_staggered` scenario."""
    x, y, z = (np.linspace(lo, hi, 2 * n + 1)[1 - on_nodes::2]
               for lo, hi, n, on_nodes in zip((-1, 0.5, 2), (1, 2, 3), cells, nodal))
    return x ** 2 + 10 * y[:, None] ** 2 + 100 * z[:, None, None] ** 2 + 1000 * "puvwne".index(name)


class StaggeredPlotTest(ProgramTest):
    """The files of that scenario. Every value and mean in them is exact, even as a float."""

    nodal = {"w": (1, 0, 0), "p": (0, 0, 0), "n": (1, 1, 1), "e": (1, 0, 1), "u": (1, 0, 0)}

    def setUp(self):
        super().setUp()
        self.result = self.launch("scenarios", "plot_staggered", "a", 3, ranks=3)

    def means(self, name):
        values = bowl(name, self.nodal[name])
        for axis in np.flatnonzero(self.nodal[name][::-1]):
            values = (np.delete(values, 0, axis) + np.delete(values, -1, axis)) / 2
        return values
