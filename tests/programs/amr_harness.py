"""What the tests of refined runs share: a reader of levels that uses only h5py, and runs that return them."""

import json
import math
import random
from pathlib import Path

import h5py
import numpy as np
from harness import ProgramTest, centres

GAS = "density", "momentum_x", "momentum_y", "momentum_z", "energy"


def means(values, shape):
    """Averages a [k, j, i] array down to a shape."""
    split = [count for n, size in zip(shape, values.shape) for count in (n, size // n)]
    return values.reshape(split).mean(axis=(1, 3, 5))


def spread(values, shape):
    """Repeats the cells of a [k, j, i] array up to a shape."""
    for axis, n in enumerate(shape):
        values = values.repeat(n // values.shape[axis], axis)
    return values


class Level:
    """[k, j, i] arrays over the level's whole domain. Its fields are NaN where it has no cells."""

    def __init__(self, file, number):
        group, own = file[f"VTKHDF/Level{number}"], file["ashlar"]
        self.cells = (own[f"Level{number}"] if number else own).attrs["domain_hi"] + 1
        self.lo, self.hi = own.attrs["lo"], own.attrs["hi"]
        self.shape = tuple(self.cells[::-1])
        self.volume = np.prod((self.hi - self.lo) / self.cells)
        self.boxes = group["AMRBox"][...]
        self.fields = {name: self.assemble(values[...]) for name, values in group["CellData"].items()
                       if name != "vtkGhostType"}
        self.present = ~np.isnan(next(iter(self.fields.values())))
        self.uncovered = self.present.copy()

    def assemble(self, values):
        whole, start = np.full(self.shape, np.nan), 0
        for i0, i1, j0, j1, k0, k1 in self.boxes:
            box = whole[k0:k1 + 1, j0:j1 + 1, i0:i1 + 1]
            assert np.isnan(box).all(), "boxes overlap"
            box[...] = values[start:start + box.size].reshape(box.shape)
            start += box.size
        assert start == values.size and np.isfinite(values).all()
        return whole

    def centres(self):
        return centres(self.cells, self.lo, self.hi)


class Plot:
    """The levels of a plotfile. `cells`, `volumes` and `centres` list the uncovered cells in one order."""

    def __init__(self, path):
        self.path = path
        with h5py.File(path) as file:
            self.time, self.step = (file["ashlar"].attrs[name] for name in ("time", "step"))
            self.levels = [Level(file, number) for number in range(len(file["VTKHDF"]))]
        for coarse, fine in zip(self.levels, self.levels[1:]):
            covered = means(fine.present, coarse.shape)
            assert np.isin(covered, (0, 1)).all() and coarse.present[covered == 1].all(), "the levels do not nest"
            coarse.uncovered &= covered == 0

    def gather(self, array_of):
        return np.concatenate([array_of(level)[level.uncovered] for level in self.levels])

    def cells(self, name):
        return self.gather(lambda level: level.fields[name])

    def volumes(self):
        return self.gather(lambda level: np.full(level.shape, level.volume))

    def centres(self):
        return [self.gather(lambda level: level.centres()[axis]) for axis in range(3)]

    def integral(self, values):
        return math.fsum(values * self.volumes())

    def total(self, name):
        return self.integral(self.cells(name))

    def errors(self, name, exact):
        """Each uncovered cell's distance from its mean of `exact`, which is an array as fine as any level."""
        return abs(self.cells(name) - self.gather(lambda level: means(exact, level.shape)))

    def finest(self, name):
        """The finest value at each place, on the cells of the last level."""
        whole = self.levels[0].fields[name]
        for level in self.levels[1:]:
            whole = np.where(level.present, level.fields[name], spread(whole, level.shape))
        return whole

    def counts(self):
        return [int(level.present.sum()) for level in self.levels]

    def mesh(self):
        return tuple(level.present.tobytes() for level in self.levels)


class AmrTest(ProgramTest):
    runs = 0

    def start(self, app, inputs, *overrides, **options):
        """Runs in a new folder, which stays the test's, and returns the plots. `inputs` is YAML or a path."""
        self.enter_new_folder()
        path = inputs if isinstance(inputs, Path) else self.write(inputs)
        self.result = self.launch(app, path, "plot={prefix: out, every: 1e9, interval: 0, views: false}",
                                  "history={file: history.csv, every: 1}", *overrides, **options)
        return [Plot(self.folder / name) for name, _ in self.series("out")]

    def enter_new_folder(self):
        self.runs += 1
        self.folder = (self.folder if self.runs == 1 else self.folder.parent) / f"run{self.runs}"
        self.folder.mkdir()

    def assert_partly_refined(self, plot, levels):
        """Checks that there are so many levels, and that each shows somewhere."""
        self.assertEqual([bool(level.uncovered.any()) for level in plot.levels], [True] * levels, plot.counts())

    def assert_regridded(self, plots):
        self.assertGreater(len({plot.mesh() for plot in plots}), 1, "the mesh never changed")

    def assert_same(self, found, expected, change=lambda values: values):
        """Checks that two plots have the same cells and bits, once `change` is made to the second's arrays."""
        self.assertEqual((found.step, found.time, len(found.levels)),
                         (expected.step, expected.time, len(expected.levels)))
        for number, (ours, theirs) in enumerate(zip(found.levels, expected.levels)):
            for name, values in theirs.fields.items():
                np.testing.assert_array_equal(ours.fields[name], change(values),
                                              f"{name} on level {number} at step {found.step}")

    def assert_conserved(self, plots, names):
        """Checks the totals of the plots, and of every row of the history, to 1e-13 of the field's magnitude."""
        history = self.history()
        for name in names:
            size = max(plot.integral(abs(plot.cells(name))) for plot in plots)
            totals = [*(plot.total(name) for plot in plots), *history[name + "_sum"] * plots[0].levels[0].volume]
            np.testing.assert_allclose(totals, totals[0], rtol=0, atol=1e-13 * size, err_msg=name)


class RandomDomainTest(AmrTest):
    """What the tests of readers share."""

    def random_plots(self, count):
        """Yields a random source, the field to read, and a plot whose levels an app has remade."""
        shapes = [(1, 1, 1), (1, 1, 0), (1, 1, 1), (1, 0, 1), (1, 1, 1), (1, 0, 0)]
        for seed in range(count):
            pick = random.Random(seed)
            thick = shapes[seed % len(shapes)]
            ratio = 4 if seed % 5 in (1, 2) else 2
            levels = 2 if ratio == 4 and all(thick) else 3
            scale = 10**pick.uniform(-3, 3)
            lo = [scale * pick.choice([0, pick.uniform(-1, 0), pick.uniform(-3, 3)]) for _ in thick]
            hi = [start + scale * pick.uniform(0.5, 2) for start in lo]
            cells = [2 * pick.randint(5, 7) if is_thick else 1 for is_thick in thick]
            place = {name: f"({axis} - {a!r}) / {b - a!r}" for name, axis, a, b in zip("uvw", "xyz", lo, hi)}
            distance = " + ".join(f"({name} - {pick.uniform(0.1, 0.9)})^2"
                                  for name, is_thick in zip("uvw", thick) if is_thick)
            wavy = "2 + sin(5*u + 3*v) * cos(4*w)"
            app, name, section = (("heat3d", "phi", {"heat": {"initial": wavy}}) if seed % 4 < 2 else
                                  ("euler3d", "density", {"euler": {"density": wavy, "pressure": 1, "vx": 1}}))
            # yt finds no point on a periodic axis that is far from the origin.
            wall = "insulated" if app == "heat3d" else "outflow"
            walls = {axis: wall for axis, a, b in zip("xyz", lo, hi) if max(-a, b) > b - a}
            inputs = {"define": place, **section, "boundary": walls, "time": {"nsteps": 2},
                      "grid": {"n_cell": cells, "lo": lo, "hi": hi, "max_grid_size": pick.choice(["auto", 8, 12])},
                      "amr": {"max_level": levels - 1, "ratio": ratio, "block": 4, "every": 1, "buffer": 0,
                              "refine": {"where": f"sqrt({distance}) < (t > 0 ? 0.2 : 0.12) / (1 + level)"}}}
            plot = self.start(app, json.dumps(inputs), "plot.views=" + self.views(seed),
                              ranks=3 if seed == 2 else None)[-1]
            self.assert_partly_refined(plot, levels)
            yield pick, name, plot

    def views(self, seed):
        return "true"

    def random_cells(self, pick, plot, count):
        """Points well inside cells of the finest level's domain, as many on each level, and those cells' [k, j, i]."""
        finest = plot.levels[-1]
        for level in plot.levels:
            choices = np.argwhere(spread(level.uncovered, finest.shape))
            for _ in range(count):
                cell = pick.choice(choices)
                within = np.array([pick.uniform(0.2, 0.8) for _ in range(3)])
                yield finest.lo + (cell[::-1] + within) / finest.cells * (finest.hi - finest.lo), tuple(cell)
