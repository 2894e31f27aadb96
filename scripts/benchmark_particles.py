"""The benchmark's particle step: runs Ashlar's and AMReX's in turn, checks them, and makes a table."""

import math
import statistics
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from benchmark_rounds import run_each

PER_CELL = 8
STEPS = 60  # enough for the particles to lose their order, and be sorted, more than once
# A title, and the box size.
ASHLAR = {"Ashlar": 0, "Ashlar, boxes of 64": 64}
# A title, and the box size, the tiles' size in y and z, and the steps between sorts.
AMREX = {"AMReX, boxes of 32": (32, 0, 0), "AMReX, tiles of 8": (0, 8, 0), "AMReX, tiles of 16": (0, 16, 0),
         "AMReX, boxes of 64, sorted": (64, 0, 20)}


class Outcome(NamedTuple):
    rate: float
    roughness: float
    memory: float


class ParticleRace:
    def __init__(self, output_of: Callable[..., str], ashlar: list[object], peer: Path | None, cells: int) -> None:
        self.output_of = output_of
        self.commands = {title: [*ashlar, cells, PER_CELL, STEPS, box] for title, box in ASHLAR.items()}
        if peer:
            self.commands |= {title: [peer, cells, PER_CELL, STEPS, *settings] for title, settings in AMREX.items()}
        self.outcomes: dict[str, list[Outcome]] = {title: [] for title in self.commands}
        self.machine = ""

    def run_round(self) -> None:
        self.machine, figures = run_each(self.output_of, self.commands, "particles")
        for title, row in figures.items():
            self.outcomes[title].append(Outcome(*row))

    def faults(self) -> list[str]:
        """The last density's sum of squares must agree: to the bit in Ashlar, and to rounding in AMReX."""
        expected = self.outcomes["Ashlar"][0].roughness
        return [f"{title} ended with a sum of squares of {outcome.roughness}, and Ashlar with {expected}"
                for title, outcomes in self.outcomes.items() for outcome in outcomes
                if not math.isclose(outcome.roughness, expected, rel_tol=0 if title in ASHLAR else 1e-11)]

    def table(self) -> str:
        lines = ["| Particle step | Million a second | Times Ashlar's time | Peak memory over the particles' |",
                 "|---" * 4 + "|"]
        ours = statistics.median(outcome.rate for outcome in self.outcomes["Ashlar"])
        for title, outcomes in self.outcomes.items():
            median = Outcome(*(statistics.median(column) for column in zip(*outcomes)))
            lines.append(f"| {title} | {median.rate / 1e6:.3g} | {ours / median.rate:.2f} | {median.memory:.2f} |")
        return "\n".join(lines)
