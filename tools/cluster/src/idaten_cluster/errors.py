"""What ends a run with a message rather than a traceback."""


class Failure(Exception):
    """The run cannot go on."""

    status = 1


class WrongUsage(Failure):
    """The command itself is wrong."""

    status = 2
