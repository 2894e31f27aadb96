"""The benchmark's refined blast: its time to the answer, and its rate beside that of a uniform grid."""

import statistics
from collections import defaultdict
from collections.abc import Callable

from benchmark_blast import INPUTS, pairs_in

CASES: dict[str, list[str]] = {"two more levels": [], "with subcycling": ["amr.subcycle=true"],
                               "with amr.every=4": ["amr.every=4"]}


class RefinedBlast:
    """Level 0 has half of `cells` along each axis, and the uniform grid has them all."""

    def __init__(self, output_of: Callable[..., str], euler3d: list[object], cells: int) -> None:
        self.output_of, self.euler3d, self.cells = output_of, euler3d, cells
        self.uniform: list[float] = []
        self.runs: dict[str, list[dict[str, str]]] = defaultdict(list)

    def run_round(self) -> None:
        output = self.output_of(*self.euler3d, INPUTS, f"grid.n_cell={self.cells}", "time.nsteps=100")
        self.uniform.append(float(pairs_in(output, -1)["cells_per_s"]))
        for case, overrides in CASES.items():
            output = self.output_of(*self.euler3d, INPUTS.with_name("refined_blast.yaml"),
                                    f"grid.n_cell={self.cells // 2}", *overrides)
            self.runs[case].append(pairs_in(output, -2) | pairs_in(output, -1))

    def faults(self) -> list[str]:
        return [f"{case}: the mass is {run['sum']}" for case, runs in self.runs.items() for run in runs
                if abs(float(run["sum"]) / (self.cells // 2)**3 - 1) > 1e-13]

    def table(self) -> str:
        rows = ["| Refined blast | Steps | Last cells | 10^6 cells a second | Of uniform | Regrids | Seconds |",
                "|---|---|---|---|---|---|---|"]
        for case, runs in self.runs.items():
            rate, percent, seconds = (statistics.median(float(run[name]) for run in runs)
                                      for name in ("cells_per_s", "regrid_percent", "seconds"))
            rows.append(f"| {case} | {runs[0]['steps']} | {runs[0]['cells']} | {rate / 1e6:.4g} | "
                        f"{rate / statistics.median(self.uniform):.2f} | {percent:.1f}% | {seconds:.3g} |")
        return "\n".join(rows)
