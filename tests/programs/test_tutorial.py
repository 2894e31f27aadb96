"""The tutorial's programs give the exact results, and its page quotes them as they are."""

import re

import numpy as np
from harness import INPUTS, ProgramTest, centres

DOCS = INPUTS.parent / "docs"


class Tutorial(ProgramTest):
    def number(self, program, ranks=None):
        return float(self.launch(program, ranks=ranks).stdout.split()[-1])

    def test_box(self):
        self.assertAlmostEqual(self.number("1_box"), np.pi, delta=0.005)

    def test_field(self):
        self.assertEqual(self.number("2_field", ranks=2), 1 / 8)
        np.testing.assert_array_equal(self.field("product.hdf"), np.prod(centres([32] * 3), axis=0))

    def test_ghosts_and_stencil(self):
        peak = self.number("3_ghosts", ranks=2)
        self.assertAlmostEqual(peak, np.cos(np.pi / 32) * (1 - 0.4 * np.sin(np.pi / 32)**2)**100, delta=1e-13)
        self.assertEqual(self.number("4_stencil", ranks=3), peak)

    def test_app(self):
        self.launch("5_app", DOCS / "tutorial" / "burgers.yaml", ranks=2)
        last, time = self.series("burgers")[-1]
        self.assertEqual(time, 0.5)
        self.assertEqual(np.sum(self.field(last, "u") > 1), 150)
        self.assertAlmostEqual(np.mean(self.field(last, "dudt")), 2)  # the flux that enters
        self.assertEqual(self.history("burgers.csv")["squares"][0], 50 * 4)

    def test_shallow_water_follows_stokers_dam_break(self):
        gravity, deep, shallow, time = 9.81, 2, 0.1, 0.5
        c = np.sqrt(gravity * deep)
        # The depth between the rarefaction and the bore gives the same speed through both.
        middle = np.linspace(shallow, deep, 10**6)
        speed = 2 * (c - np.sqrt(gravity * middle))
        by_bore = (middle - shallow) * np.sqrt(gravity / 2 * (1 / middle + 1 / shallow))
        middle, speed = (values[np.argmin(abs(speed - by_bore))] for values in (middle, speed))
        errors = []
        for cells in (200, 800):
            self.launch("6_shallow_water", DOCS / "tutorial" / "dam_break.yaml", f"grid.n_cell=[{cells},1,1]")
            depth = self.field(self.series("dam")[-1][0], "depth").ravel()
            ray = (-4 + 8 * (np.arange(cells) + 0.5) / cells) / time
            fan = np.clip((2 * c - np.minimum(ray, 2 * c))**2 / (9 * gravity), middle, deep)
            errors.append(np.mean(abs(depth - np.where(ray < middle * speed / (middle - shallow), fan, shallow))))
            self.assertAlmostEqual(depth.mean(), (deep + shallow) / 2, delta=1e-14)
        self.assertLess(errors[0], 0.007)
        self.assertGreater(errors[0] / errors[1], 3, errors)

    def test_a_round_dam_between_walls_stays_symmetric(self):
        self.launch("6_shallow_water", DOCS / "tutorial" / "dam_break.yaml", "grid.n_cell=[24,24,1]",
                    "boundary.y=reflect", "water.depth=x^2 + y^2 < 4 ? 2 : 0.1", "time.stop_time=2", ranks=2)
        first, last = (self.field(self.series("dam")[n][0], "depth")[0] for n in (0, -1))
        np.testing.assert_array_equal(last, last.T)
        np.testing.assert_array_equal(last, last[::-1])
        self.assertGreater(last[0, 0], 0.2)
        self.assertAlmostEqual(last.mean(), first.mean(), delta=1e-14)

    def test_the_refined_vortex_is_as_good_as_its_finest_grid(self):
        def error(cells, max_level, ranks=None):
            output = self.launch("7_vortex", DOCS / "tutorial" / "vortex.yaml", f"grid.n_cell=[{cells},{cells},1]",
                                 f"amr.max_level={max_level}", ranks=ranks).stdout
            first, last = (self.field(self.series("vortex")[n][0]) for n in (0, -1))
            self.assertAlmostEqual(last.mean(), first.mean(), delta=1e-13)
            printed = float(re.search(r"mean error (\S+)", output)[1])
            if max_level == 0:
                self.assertAlmostEqual(printed, np.mean(abs(last - first)), delta=1e-6)
            return printed

        coarse, fine, refined = error(32, 0), error(128, 0), error(32, 2, ranks=2)
        self.assertLess(fine, coarse / 10)
        self.assertLess(refined, 1.3e-3)
        self.assertAlmostEqual(refined / fine, 1, delta=0.2)

    def test_the_page_quotes_the_programs(self):
        programs = " ".join(" ".join(path.read_text() for path in (DOCS / "tutorial").glob("*.cpp")).split())
        quotes = re.findall(r"```cpp\n(.*?)```", (DOCS / "tutorial.md").read_text(), re.DOTALL)
        self.assertGreaterEqual(len(quotes), 5)
        for quote in quotes:
            self.assertIn(" ".join(quote.split()), programs)
