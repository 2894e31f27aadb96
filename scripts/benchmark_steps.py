"""The benchmark's explicit steps: each form of one step, and heat3d on ideal and real problems."""

import math
import statistics
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path

BOXES = {0: "one box a rank", 64: "boxes of 64", 32: "boxes of 32"}
# The forms in each group take the same steps of the same problem. The last is the one that the others must match.
UNIFORM = {
    "mdrange": "Default MDRangePolicy",
    "amrex": "AMReX, tuned",
    "mfiter": "MFIter and ParallelFor",
    "fused": "Fused ParallelFor",
    "single": "Stencil, one step a pass",
    "blocked": "Stencil, auto",
}
VARYING = {
    "amrex_faces": "Varying k: AMReX, k on faces",
    "amrex_cells": "Varying k: AMReX, k on cells",
    "varying_single": "Varying k: Stencil, one step a pass",
    "varying_blocked": "Varying k: Stencil, auto",
}
OTHERS = {
    "ghosts": "Ghost filling alone",
    "copy": "Copy",
    "plain_sum": "Plain sum",
    "exact_sum": "Exact sum",
    "wild_sum": "Exact sum, terms over 600 decades",
}
ON_ONE_BOX = {"mdrange", "copy", "plain_sum", "exact_sum", "wild_sum"}
HEAT3D: dict[str, list[str]] = {
    "Defaults": [],
    "Dirichlet walls": [f"boundary.{axis}.dirichlet=1" for axis in "xyz"],
    "Conductivity varying in space": ["heat.diffusivity=1+x"],
    "Capacity varying too": ["heat.conductivity=1+x", "heat.capacity=1+y"],
    "A moving flux on a wall": ['boundary.z={lo: {neumann: "exp(-100*((x-t)^2+(y-0.5)^2))"}, hi: even}'],
    "A moving source in the volume": ["heat.source=exp(-100*((x-t)^2+(y-0.5)^2+(z-0.5)^2))"],
    "Conductivity from a table of phi": ["define.k={table: [[0,1],[1.5,2],[3,1.5]]}", "heat.diffusivity=k(phi)"],
}
PLANE = "2D, as many cells"


def three_figures(value: float) -> str:
    return "" if math.isnan(value) else f"{value:.{max(0, 2 - math.floor(math.log10(value)))}f}"


class Race:
    """`output_of` runs a command. `launcher` starts Ashlar's programs, which are in `folder`."""

    def __init__(self, output_of: Callable[..., str], launcher: Sequence[str], folder: Path, amrex: bool,
                 cells: int, steps: int) -> None:
        self.output_of, self.launcher, self.folder, self.amrex = output_of, launcher, folder, amrex
        self.cells, self.steps = cells, steps
        self.machine = ""
        self.rates: dict[tuple[str, int], list[float]] = defaultdict(list)
        self.checks: dict[tuple[str, int], float] = {}

    def run_round(self) -> None:
        size = (self.cells, self.steps, 3)
        for box in BOXES:
            cases = [f"{name}:{box}" for name in UNIFORM | VARYING | OTHERS if box == 0 or name not in ON_ONE_BOX]
            theirs = [case for case in cases if case.startswith("amrex")]
            if self.amrex:
                self.read(self.output_of(self.folder / "amrex_peer", *size, *theirs))
            self.read(self.output_of(*self.launcher, self.folder / "benchmark", *size,
                                     *(case for case in cases if case not in theirs)))
        for name, overrides in HEAT3D.items():
            self.run_heat3d(name, self.cells, overrides)
        side = max(16, math.isqrt(self.cells**3) // 16 * 16)
        self.run_heat3d(PLANE, [side, side, 1], [])

    def run_heat3d(self, name: str, n_cell: int | list[int], overrides: list[str]) -> None:
        inputs = Path(__file__).resolve().parents[1] / "inputs" / "heat3d.yaml"
        done = self.output_of(*self.launcher, self.folder / "heat3d", inputs, "heat.initial=1+x*y", "plot.every=0",
                              f"grid={{n_cell: {n_cell}, max_grid_size: auto}}",
                              f"time={{dt: auto, nsteps: {20 * self.steps}}}", *overrides)
        self.rates[name, 0].append(float(done.rpartition("cells_per_s=")[2]))

    def read(self, output: str) -> None:
        for word, _, rest in (line.partition(" ") for line in output.splitlines()):
            if word == "machine":
                self.machine = rest
            elif word == "result":
                name, box, rate, check = rest.split()
                self.rates[name, int(box)].append(float(rate))
                self.checks[name, int(box)] = float(check)

    def rate(self, name: str, box: int = 0) -> float:
        """The median over the rounds, in 10^9 cells a second."""
        return statistics.median(self.rates.get((name, box), [math.nan])) / 1e9

    def faults(self) -> list[str]:
        """Ashlar's forms must have the same bits. AMReX rounds differently."""
        faults = []
        for group in UNIFORM, VARYING:
            standard = list(group)[-1]
            expected = self.checks[standard, 0]
            faults += [f"{name}:{box} gave {check!r}, and {standard}:0 gave {expected!r}"
                       for (name, box), check in self.checks.items() if name in group
                       if not math.isclose(check, expected, rel_tol=1e-10 if name.startswith("amrex") else 0)]
        return faults

    def tables(self) -> str:
        lines = ["| heat3d | 10^9 cells a second |", "|---|---|"]
        lines += [f"| {name} | {three_figures(self.rate(name))} |" for name in (*HEAT3D, PLANE)]
        lines += ["", "| 10^9 cells a second | " + " | ".join(BOXES.values()) + " |", "|---|" + "---|" * len(BOXES)]
        lines += [f"| {title} | " + " | ".join(three_figures(self.rate(name, box)) for box in BOXES) + " |"
                  for name, title in (UNIFORM | VARYING | OTHERS).items() if (name, 0) in self.rates]
        return "\n".join(lines)

    def plot(self, title: str, path: Path) -> None:
        # Under OMP_PROC_BIND, loading numpy binds this process, and all that it starts afterwards, to one core.
        from matplotlib.figure import Figure

        figure = Figure(figsize=(11, 4.2), layout="constrained")
        panels = {"heat3d": {name: name for name in (*HEAT3D, PLANE)},
                  "One step, on one box a rank": UNIFORM | VARYING}
        for axes, (heading, titles) in zip(figure.subplots(1, 2, sharex=True), panels.items()):
            names = [name for name in titles if (name, 0) in self.rates]
            bars = axes.barh([titles[name] for name in names], [self.rate(name) for name in names],
                             color=["tab:orange" if name.startswith("amrex") else "tab:blue" for name in names])
            axes.bar_label(bars, [three_figures(self.rate(name)) for name in names], padding=2, fontsize="small")
            axes.axvline(self.rate("copy"), color="black", linestyle="--", linewidth=1, zorder=0)
            axes.set(title=heading, xlabel="10$^9$ cell updates a second", xmargin=0.15)
            axes.invert_yaxis()
        figure.suptitle(f"{title}. The dashed line is a copy of the field.", fontsize="small")
        figure.savefig(path, dpi=100)
