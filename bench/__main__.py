"""Runs the benchmarks. `make bench` builds the binary and installs the tools first."""

import argparse
from collections.abc import Callable
from pathlib import Path

from bench.bounds import bounds
from bench.features import features
from bench.memory import memory
from bench.neighbours import neighbours
from bench.rivals import rivals
from bench.scale import scale
from bench.speed import startup, throughput
from bench.storage import storage
from bench.versus import versus

PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "throughput": lambda options: throughput(options.binary, options.seconds, options.rounds),
    "startup": lambda options: startup(options.binary),
    "features": lambda options: features(options.binary, options.size),
    "memory": lambda options: memory(options.binary),
    "storage": lambda options: storage(options.binary),
    "rivals": lambda options: rivals(options.binary, options.seconds),
    "bounds": lambda options: bounds(options.binary),
    "neighbours": lambda options: neighbours(options.binary, options.seconds, options.size),
    "scale": lambda options: scale(options.binary, options.seconds, options.rounds),
}

parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("--binary", type=Path, required=True, help="the umavez to measure")
parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
parser.add_argument("--versus", type=Path, help="another umavez to compare it with, in place of the parts")
parser.add_argument("--seconds", type=int, default=10, help="the length of each run")
parser.add_argument("--rounds", type=int, default=3, help="how many runs each median has")
parser.add_argument("--size", type=int, default=100, help="of the large accounts, in percent")
arguments = parser.parse_args()
if arguments.versus:
    versus(arguments.binary, arguments.versus, arguments.seconds, arguments.rounds)
for part in [] if arguments.versus else arguments.only:
    print(f"\n{part}", flush=True)
    PARTS[part](arguments)
