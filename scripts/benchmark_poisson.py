"""The benchmark's Poisson problem: runs Multigrid and AMReX's MLMG in turn, checks them, and makes a table."""

import math
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmark_rounds import run_each

TOLERANCE = 1e-10
# A title, and the box size.
ASHLAR = {"Ashlar": 0, "Ashlar, boxes of 64": 64}
# A title, and the box size, the sweeps on each side of a coarse correction, and how many cycles are full ones.
AMREX = {"AMReX, tuned": (0, 3, 99), "AMReX, default settings": (0, 2, 0)}
AMREX_ON_LEVELS = {**AMREX, "AMReX, tuned": (0, 2, 99), "AMReX, tuned, boxes of 64": (64, 2, 99)}
ONE_LEVEL = "Ashlar, level 0 alone"


class Outcome(NamedTuple):
    set_up: float
    solve: float
    iterations: float
    residual: float
    error: float
    fields: float

    @property
    def seconds(self) -> float:
        return self.set_up + self.solve


class Contest:
    def __init__(self, output_of: Callable[..., str], ashlar: list[object], peer: Path | None, cells: int,
                 levels: int) -> None:
        self.output_of = output_of
        self.cells = cells
        self.levels = levels
        self.commands = {title: [*ashlar, cells, box, levels] for title, box in ASHLAR.items()}
        if levels > 1:
            self.commands[ONE_LEVEL] = [*ashlar, cells, 0, 1]
        builds = {"": peer, ", AVX2": peer.with_name(peer.name + "_avx2")} if peer else {}
        for build, program in builds.items():
            if program.exists() or not build:
                self.commands |= {title + build: [program, cells, *settings, levels]
                                  for title, settings in (AMREX if levels == 1 else AMREX_ON_LEVELS).items()}
        self.outcomes: dict[str, list[Outcome]] = {title: [] for title in self.commands}
        self.machine = ""

    def run_round(self) -> None:
        self.machine, figures = run_each(self.output_of, self.commands, "poisson")
        for title, row in figures.items():
            self.outcomes[title].append(Outcome(*row))

    def faults(self) -> list[str]:
        """Each must reach the residual. The error is then the grid's, so it must be the same for all, but for
        their stencils at the edges of levels."""
        expected = self.outcomes["Ashlar"][0].error
        within = TOLERANCE if self.levels == 1 else 0.05 * expected
        return [f"{title} left a residual of {outcome.residual} and an error of {outcome.error}, where the "
                f"tolerance is {TOLERANCE} and Ashlar's error is {expected}"
                for title, outcomes in self.outcomes.items() for outcome in outcomes
                if not (outcome.residual <= TOLERANCE and math.isclose(outcome.error, expected, abs_tol=within))]

    def table(self) -> str:
        lines = ["| Poisson | Set-up and solve, s | Solve, s | Times Ashlar's | ns a cell | Iterations | Residual "
                 "| Error | Peak memory, fields |", "|---" * 9 + "|"]
        ours = statistics.median(outcome.seconds for outcome in self.outcomes["Ashlar"])
        for title, outcomes in self.outcomes.items():
            seconds = statistics.median(outcome.seconds for outcome in outcomes)
            median = Outcome(*(statistics.median(column) for column in zip(*outcomes)))
            cells = self.cells**3 * (1 if title == ONE_LEVEL else self.levels)
            lines.append(f"| {title} | {seconds:.3g} | {median.solve:.3g} | {seconds / ours:.2f} "
                         f"| {1e9 * seconds / cells:.3g} | {median.iterations:g} | {median.residual:.1e} "
                         f"| {median.error:.4e} | {median.fields:.1f} |")
        return "\n".join(lines)
