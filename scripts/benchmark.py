"""Runs the built benchmark programs in interleaved rounds, checks that they agree, and writes tables and a plot."""

import argparse
import shlex
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from benchmark_blast import Blast
from benchmark_particles import ParticleRace
from benchmark_poisson import Contest
from benchmark_refined import RefinedBlast
from benchmark_steps import Race

FILES = {"plain_write": "Plain synced write", "plotfile": "Plotfile", "checkpoint": "Checkpoint"}


def output_of(*command: object) -> str:
    words = [str(word) for word in command]
    result = subprocess.run(words, stdout=subprocess.PIPE, text=True)
    if result.returncode != 0:
        sys.exit(f"benchmark: {shlex.join(words)} ended with status {result.returncode}")
    return result.stdout


def repeat(run: Callable[[], None], rounds: int) -> None:
    for number in range(rounds):
        print(f"round {number + 1} of {rounds}", file=sys.stderr)
        run()


def time_steps(options: argparse.Namespace) -> str:
    race = Race(output_of, shlex.split(options.launcher), options.bin, options.amrex, options.cells, options.steps)
    repeat(race.run_round, options.rounds)
    if faults := race.faults():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    title = f"{options.cells}^3 cells, {race.machine}"
    race.plot(title, options.out / "benchmark.png")
    return f"{title}\n\n{race.tables()}\n"


def time_meshes(options: argparse.Namespace) -> str:
    seconds, megabytes = output_of(options.bin / "benchmark", 1, 1, 1, "plan").split()[-3:-1]
    median, slow = output_of(*shlex.split(options.launcher), options.bin / "benchmark", 1, 1, 1, "remesh").split()[-2:]
    return (f"One rank's layout and plan, for 262,144 boxes on 32,768 ranks: {seconds} s and {megabytes} MB.\n"
            f"A new mesh of 1,000 boxes of 16^3: {median} ms, and {slow} ms at the 99th percentile.\n")


def time_files(options: argparse.Namespace) -> str:
    command = (*shlex.split(options.launcher), options.bin / "benchmark", options.cells, 1, 3, *FILES)
    rounds = [[float(line.split()[3]) for line in output_of(*command).splitlines() if line.startswith("result")]
              for _ in range(options.rounds)]
    return "".join(f"{title}: {8e-6 * statistics.median(rates):.0f} MB/s.\n"
                   for title, rates in zip(FILES.values(), zip(*rounds)))


def run_contest(options: argparse.Namespace, cells: int, levels: int) -> str:
    contest = Contest(output_of, [*shlex.split(options.launcher), options.bin / "poisson_benchmark"],
                      options.bin / "amrex_poisson" if options.amrex else None, cells, levels)
    repeat(contest.run_round, options.rounds)
    if faults := contest.faults():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    return f"{cells}^3 cells on {levels} level(s), {contest.machine}\n\n{contest.table()}\n"


def time_poisson(options: argparse.Namespace) -> str:
    return run_contest(options, options.cells, 1)


def time_composite(options: argparse.Namespace) -> str:
    return run_contest(options, options.level_cells, 3)


def time_blast(options: argparse.Namespace) -> str:
    blast = Blast(output_of, [*shlex.split(options.launcher), options.bin / "euler3d"], options.blast_cells)
    repeat(blast.run_round, options.rounds)
    if faults := blast.faults():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    return f"{options.blast_cells}^3 cells\n\n{blast.table()}\n"


def time_refined_blast(options: argparse.Namespace) -> str:
    launcher = shlex.split(options.launcher)
    blast = RefinedBlast(output_of, [*launcher, options.bin / "euler3d"], options.blast_cells)
    repeat(blast.run_round, options.rounds)
    if faults := blast.faults():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    regrids = output_of(*launcher, options.bin / "regrid_benchmark", 40, 86, 186).splitlines()
    return f"{options.blast_cells // 2}^3 cells on level 0\n\n{blast.table()}\n\n" + "".join(
        "A regrid of {} blocks in {} boxes: {} s.\n".format(*line.split()) for line in regrids)


def time_particles(options: argparse.Namespace) -> str:
    race = ParticleRace(output_of, [*shlex.split(options.launcher), options.bin / "particle_benchmark"],
                        options.bin / "amrex_particles" if options.amrex else None, options.particle_cells)
    repeat(race.run_round, options.rounds)
    if faults := race.faults():
        sys.exit("benchmark: the results disagree\n" + "\n".join(faults))
    return f"{options.particle_cells}^3 cells, {race.machine}\n\n{race.table()}\n"


# Steps go last, since drawing their plot can bind this process to one core.
PARTS = {"poisson": time_poisson, "composite": time_composite, "blast": time_blast, "refined": time_refined_blast,
         "particles": time_particles, "mesh": time_meshes, "files": time_files, "step": time_steps}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--only", choices=PARTS, help="run one part")
    parser.add_argument("--cells", type=int, default=256, help="along each axis")
    parser.add_argument("--blast-cells", type=int, default=64, help="the same for the blast, which runs to its end")
    parser.add_argument("--level-cells", type=int, default=128, help="the same for each level of the composite solve")
    parser.add_argument("--particle-cells", type=int, default=128, help="the same for the particle step")
    parser.add_argument("--steps", type=int, default=12, help="in each timed run")
    parser.add_argument("--rounds", type=int, default=5, help="of all the cases")
    parser.add_argument("--launcher", default="", help="what starts Ashlar's programs, such as 'mpirun -np 16'")
    parser.add_argument("--bin", type=Path, required=True, help="the folder of the built programs")
    parser.add_argument("--amrex", action="store_true", help="that folder has the AMReX programs too")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the tables and the plot")
    options = parser.parse_args()
    for name in ("cells", "blast_cells", "level_cells", "particle_cells", "steps", "rounds"):
        if getattr(options, name) < 1:
            parser.error(f"--{name.replace('_', '-')} must be 1 or more")

    options.out.mkdir(parents=True, exist_ok=True)
    text = "\n".join(run(options) for name, run in PARTS.items() if options.only in (None, name))
    (options.out / "benchmark.md").write_text(text)
    print(f"{text}\nThe results agree, and are in {options.out}.")


if __name__ == "__main__":
    main()
