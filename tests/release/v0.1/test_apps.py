"""The apps in ASHLAR_BIN give, for inputs/APP.CASE.yaml, what release 0.1 gave.

recorded.json has `observe` of each input under that release, which also wrote the files in released/.
"""

import json
import os
import shutil

import numpy as np
from outcome import HERE, RunTest

ROUNDING, SOLVER = 1e-11, 1e-7


class Apps(RunTest):
    def simulate(self, case, *overrides, ranks=None):
        shutil.copy(HERE / f"inputs/{case}.yaml", self.folder / "in.yaml")
        app = os.path.join(os.environ["ASHLAR_BIN"], case.partition(".")[0])
        return self.last_line(self.launch(app, "in.yaml", *overrides, ranks=ranks).stdout.splitlines()[-1])

    def observe(self, case, *overrides, ranks=None):
        """Of the last plot it takes every 11th cell, which comes to all sides of every grid here."""
        done = self.simulate(case, *overrides, ranks=ranks)
        series = self.series()
        plot = {name: values.ravel()[::11].tolist() for name, values in self.plot(max(series)).items()}
        return {"done": done, "history": self.history(), "series": series, "plot": plot}

    def compare(self, case, found, parts):
        recorded = json.loads((HERE / "recorded.json").read_text())[case]
        text = (HERE / f"inputs/{case}.yaml").read_text()
        tolerance = SOLVER if case.startswith("heat3d") and "method:" in text else ROUNDING
        for part in parts:
            self.assertEqual(list(found[part]), list(recorded[part]), part)
            for name, expected in recorded[part].items():
                self.assertEqual(np.shape(found[part][name]), np.shape(expected), f"{part}: {name}")
                np.testing.assert_allclose(found[part][name], expected, rtol=0, err_msg=f"{part}: {name}",
                                           atol=tolerance * max(1, np.abs(expected).max()))

    def check(self, case, ranks=None):
        self.compare(case, self.observe(case, ranks=ranks), ("done", "history", "series", "plot"))

    def check_restart(self, case):
        """From the release's checkpoint of step 4."""
        found = self.observe(case, f"restart=released/{case}.hdf")
        self.assertEqual(found["history"]["step"][0], 4)
        self.compare(case, found, ("done", "plot"))

    def test_heat3d_periodic(self):
        self.check("heat3d.periodic")

    def test_heat3d_walls(self):
        self.check("heat3d.walls", ranks=2)

    def test_heat3d_materials(self):
        self.check("heat3d.materials")

    def test_heat3d_heated_materials(self):
        self.check("heat3d.heated_materials")

    def test_heat3d_backward_euler(self):
        self.check("heat3d.backward_euler", ranks=2)

    def test_heat3d_crank_nicolson(self):
        self.check("heat3d.crank_nicolson")

    def test_heat3d_insulated(self):
        self.check("heat3d.insulated")

    def test_heat3d_steady(self):
        self.check("heat3d.steady")

    def test_heat3d_steady_periodic(self):
        self.check("heat3d.steady_periodic")

    def test_gray_scott_noise(self):
        self.check("gray_scott.noise")

    def test_gray_scott_walls(self):
        self.check("gray_scott.walls")

    def test_wave3d_room(self):
        self.check("wave3d.room")

    def test_wave3d_driven(self):
        self.check("wave3d.driven")

    def test_euler3d_sod(self):
        self.check("euler3d.sod")

    def test_euler3d_box(self):
        self.check("euler3d.box")

    def test_heat3d_restart(self):
        self.check_restart("heat3d.walls")

    def test_heat3d_implicit_restart(self):
        self.check_restart("heat3d.crank_nicolson")

    def test_gray_scott_restart(self):
        self.check_restart("gray_scott.noise")

    def test_wave3d_restart(self):
        self.check_restart("wave3d.driven")

    def test_euler3d_restart(self):
        self.check_restart("euler3d.sod")
