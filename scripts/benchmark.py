"""Runs the built benchmark programs in interleaved rounds, checks that they agree, and writes a table and a plot."""

import argparse
import math
import shlex
import statistics
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

from matplotlib.figure import Figure

from benchmark_poisson import Contest

BOXES = {0: "one box a rank", 64: "boxes of 64", 32: "boxes of 32"}
# These take the same steps of the same problem.
STEPPERS = {
    "mdrange": "Default MDRangePolicy",
    "amrex": "AMReX, tuned",
    "mfiter": "MFIter and ParallelFor",
    "fused": "Fused ParallelFor",
    "single": "Stencil, one step a pass",
    "blocked": "Stencil, auto",
}
OTHERS = {
    "ghosts": "Ghost filling alone",
    "copy": "Copy: the limit for one step a pass",
    "heat3d": "heat3d, defaults",
    "heat3d_walls": "heat3d, Dirichlet walls",
    "plain_sum": "Plain sum",
    "exact_sum": "Exact sum",
    "wild_sum": "Exact sum, terms over 600 decades",
    "plain_write": "Plain synced write",
    "plotfile": "Plotfile",
    "checkpoint": "Checkpoint",
}
HEAT3D: dict[str, list[str]] = {
    "heat3d": [], "heat3d_walls": [f"boundary.{axis}.dirichlet=1" for axis in "xyz"]}

Case = tuple[str, int]


class Results:
    def __init__(self) -> None:
        self.machine = ""
        self.rates: dict[Case, list[float]] = defaultdict(list)
        self.checks: dict[Case, float] = {}

    def read(self, output: str) -> None:
        for word, _, rest in (line.partition(" ") for line in output.splitlines()):
            if word == "machine":
                self.machine = rest
            elif word == "result":
                name, box, rate, check = rest.split()
                self.rates[name, int(box)].append(float(rate))
                if name in STEPPERS:
                    self.checks[name, int(box)] = float(check)

    def rate(self, name: str, box: int) -> float:
        """The median over the rounds, in 10^9 cells a second."""
        return statistics.median(self.rates.get((name, box), [math.nan])) / 1e9

    def disagreements(self) -> list[str]:
        """Ashlar's forms must have the same bits. AMReX rounds differently."""
        expected = self.checks["fused", 0]
        return [f"{name}:{box} gave {check!r}, and fused:0 gave {expected!r}"
                for (name, box), check in self.checks.items()
                if not math.isclose(check, expected, rel_tol=1e-10 if name == "amrex" else 0)]


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"benchmark: {shlex.join(words)} ended with status {result.returncode}")
    return result.stdout


def run_round(options: argparse.Namespace, results: Results) -> None:
    launcher = shlex.split(options.launcher)
    size = (options.cells, options.steps, 3)
    ashlar = (*launcher, options.bin / "benchmark", *size)
    for box in BOXES:
        names = ["mfiter", "fused", "single", "blocked", "ghosts"]
        if box == 0:
            names += ["copy", "mdrange", "plain_sum", "exact_sum", "wild_sum", "plain_write", "plotfile", "checkpoint"]
        if options.amrex:
            results.read(output_of(options.bin / "amrex_peer", *size, f"amrex:{box}"))
        results.read(output_of(*ashlar, *(f"{name}:{box}" for name in names)))
    inputs = Path(__file__).resolve().parents[1] / "inputs" / "heat3d.yaml"
    for name, walls in HEAT3D.items():
        done = output_of(*launcher, options.bin / "heat3d", inputs, "heat.initial=1+x*y", "plot.every=0", *walls,
                         f"grid={{n_cell: {options.cells}, max_grid_size: auto}}",
                         f"time={{dt: auto, nsteps: {20 * options.steps}}}")
        results.rates[name, 0].append(float(done.rpartition("cells_per_s=")[2]))


def table(results: Results) -> str:
    lines = ["| 10^9 cells a second | " + " | ".join(BOXES.values()) + " |", "|---|" + "---|" * len(BOXES)]
    for name, title in (STEPPERS | OTHERS).items():
        rates = [results.rate(name, box) for box in BOXES]
        if not math.isnan(rates[0]):
            cells = ["" if math.isnan(rate) else f"{rate:.{max(0, 2 - math.floor(math.log10(rate)))}f}"
                     for rate in rates]
            lines.append(f"| {title} | " + " | ".join(cells) + " |")
    return "\n".join(lines)


def plot(results: Results, title: str, path: Path) -> None:
    figure = Figure(figsize=(8, 4.2), layout="constrained")
    axes = figure.subplots()
    names = [name for name in STEPPERS if (name, 0) in results.rates]
    width = 0.85 / len(names)
    for place, name in enumerate(names):
        offsets = [group + (place + 0.5) * width - 0.425 for group in range(len(BOXES))]
        axes.bar(offsets, [results.rate(name, box) for box in BOXES], width, label=STEPPERS[name])
    axes.axhline(results.rate("copy", 0), color="black", linestyle="--", label="Copy")
    axes.set_xticks(range(len(BOXES)), list(BOXES.values()))
    axes.set_ylabel("10$^9$ cell updates a second")
    figure.suptitle(title, fontsize="small")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), fontsize="small")
    figure.savefig(path, dpi=110)


def repeat(run: Callable[[], None], rounds: int) -> None:
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        run()


def time_steps(options: argparse.Namespace) -> str:
    results = Results()
    repeat(lambda: run_round(options, results), options.rounds)
    if faults := results.disagreements():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    seconds, megabytes = output_of(options.bin / "benchmark", 1, 1, 1, "plan").split()[-3:-1]
    median, slow = output_of(*shlex.split(options.launcher), options.bin / "benchmark", 1, 1, 1, "remesh").split()[-2:]
    title = f"{options.cells}^3 cells, {results.machine}"
    plot(results, title, options.out / "benchmark.png")
    return (f"{title}\n\n{table(results)}\n\n"
            f"One rank's layout and plan, for 262,144 boxes on 32,768 ranks: {seconds} s and {megabytes} MB.\n"
            f"A new mesh of 1,000 boxes of 16^3: {median} ms, and {slow} ms at the 99th percentile.\n")


def time_poisson(options: argparse.Namespace) -> str:
    contest = Contest(output_of, [*shlex.split(options.launcher), options.bin / "poisson_benchmark"],
                      options.bin / "amrex_poisson" if options.amrex else None, options.cells)
    repeat(contest.run_round, options.rounds)
    if faults := contest.faults():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    return f"{options.cells}^3 cells, {contest.machine}\n\n{contest.table()}\n"


PARTS = {"step": time_steps, "poisson": time_poisson}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", choices=PARTS, help="run one part: the heat step, or the Poisson solve")
    parser.add_argument("--cells", type=int, default=256, help="along each axis")
    parser.add_argument("--steps", type=int, default=12, help="in each timed run")
    parser.add_argument("--rounds", type=int, default=5, help="of all the cases")
    parser.add_argument("--launcher", default="", help="what starts Ashlar's programs, such as 'mpirun -np 16'")
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the built programs")
    parser.add_argument("--amrex", action="store_true", help="that folder has the AMReX programs too")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the tables and the plot")
    options = parser.parse_args()
    if min(options.cells, options.steps, options.rounds) < 1:
        parser.error("--cells, --steps and --rounds must be 1 or more")

    options.out.mkdir(parents=True, exist_ok=True)
    text = "\n".join(run(options) for name, run in PARTS.items() if options.only in (None, name))
    (options.out / "benchmark.md").write_text(text)
    print(f"{text}\nThe results agree, and are in {options.out}.")


if __name__ == "__main__":
    main()
