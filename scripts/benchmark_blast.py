"""The benchmark's blast: euler3d's time to the answer, by each method and on boxes of several sizes."""

import statistics
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

INPUTS = Path(__file__).resolve().parents[1] / "inputs" / "euler3d" / "blast.yaml"
CASES = [("hancock", "auto"), ("hancock", "32"), ("hancock", "16"), ("explicit", "auto")]


def pairs_in(output: str, line: int) -> dict[str, str]:
    return dict(pair.split("=") for pair in output.splitlines()[line].split()[1:])


class Blast:
    def __init__(self, output_of: Callable[..., str], euler3d: list[object], cells: int) -> None:
        self.output_of, self.euler3d, self.cells = output_of, euler3d, cells
        self.rates: dict[tuple[str, str], list[float]] = defaultdict(list)
        self.ends: dict[tuple[str, str], dict[str, float]] = {}

    def run_round(self) -> None:
        for method, box in CASES:
            output = self.output_of(*self.euler3d, INPUTS, f"grid.n_cell={self.cells}", f"time.method={method}",
                                    f"grid.max_grid_size={box}")
            end = self.ends[method, box] = {name: float(value) for name, value in pairs_in(output, -1).items()}
            self.rates[method, box].append(end.pop("cells_per_s"))

    def faults(self) -> list[str]:
        return [f"{method}, max_grid_size {box}: {end}" for (method, box), end in self.ends.items()
                if end != self.ends[method, "auto"] or abs(end["sum"] / self.cells**3 - 1) > 1e-13]

    def table(self) -> str:
        rows = ["| Blast | max_grid_size | Steps | 10^6 cells a second | Seconds |", "|---|---|---|---|---|"]
        for (method, box), rates in self.rates.items():
            rate, steps = statistics.median(rates), self.ends[method, box]["steps"]
            seconds = steps * self.cells**3 / rate
            rows.append(f"| {method} | {box} | {steps:.0f} | {rate / 1e6:.4g} | {seconds:.3g} |")
        return "\n".join(rows)
