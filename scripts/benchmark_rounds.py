"""Rounds of programs that each print a line of figures."""

from collections.abc import Callable


def run_each(output_of: Callable[..., str], commands: dict[str, list[object]],
             first_word: str) -> tuple[str, dict[str, list[float]]]:
    """What the programs said of the machine, and by title the figures on the line that starts with `first_word`."""
    machine, figures = "", {}
    for title, command in commands.items():
        lines = {word: rest for word, _, rest in (line.partition(" ") for line in output_of(*command).splitlines())}
        machine = lines.get("machine", machine)
        figures[title] = [float(figure) for figure in lines[first_word].split()]
    return machine, figures
