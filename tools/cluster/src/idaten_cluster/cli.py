"""The `idaten-cluster` command."""

import argparse
import sys
from concurrent.futures import CancelledError

from . import book, datagen, match
from .dispatch import Cluster
from .errors import Failure
from .lab import Lab, find_program

COMMANDS = {"match": match.run, "datagen": datagen.run}


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="idaten-cluster",
        description="Spreads idaten-lab match or datagen, or idaten book build, over a Dask cluster, which must be a trusted one.",
        epilog="match also takes --batch ROUNDS. datagen also takes --shards N, and a folder for --out.",
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="default: start a cluster on this machine's loopback")
    where.add_argument("--scheduler-file", metavar="FILE", help="as written by `dask scheduler --scheduler-file`")
    where.add_argument("--local-threads", metavar="N", type=int, help="batches at once on it; default: the cores")
    parser.add_argument("--lab", metavar="PROGRAM", default="idaten-lab", help="the idaten-lab to ship")
    parser.add_argument("--engine", metavar="PROGRAM", default="idaten", help="the idaten to ship, for book")
    parser.add_argument("command", choices=[*COMMANDS, "book"])
    parser.add_argument("flags", nargs=argparse.REMAINDER, help="as for idaten-lab, or for idaten book build")
    return parser


def main() -> int:
    parser = _parser()
    arguments = parser.parse_args()
    if {"-h", "--help", "-help"} & set(arguments.flags):
        parser.parse_args(["--help"])
    if arguments.local_threads is not None and arguments.local_threads < 1:
        parser.error("--local-threads must be 1 or more")
    cluster = Cluster(arguments.scheduler, arguments.scheduler_file, arguments.local_threads)
    try:
        if arguments.command == "book":
            book.run(arguments.flags, find_program(arguments.engine), cluster)
        else:
            COMMANDS[arguments.command](arguments.flags, Lab(arguments.lab), cluster)
    except (Failure, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return error.status if isinstance(error, Failure) else 1
    except CancelledError:
        print("error: the scheduler has gone; the same command resumes", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("error: interrupted; the same command resumes", file=sys.stderr)
        return 1
    return 0
