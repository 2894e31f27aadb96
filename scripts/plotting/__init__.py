"""The parts of plot.py."""


class BadInput(Exception):
    """A mistake in the options or in a file."""
