"""Runs the benchmarks. `make bench` builds the binary and installs the tools first."""

import argparse
from collections.abc import Callable
from pathlib import Path

from bench.bounds import bounds
from bench.neighbours import neighbours
from bench.rivals import rivals
from bench.scale import scale
from bench.speed import startup, throughput
from bench.storage import storage

PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    "throughput": lambda options: throughput(options.binary, options.seconds, options.rounds),
    "startup": lambda options: startup(options.binary),
    "storage": lambda options: storage(options.binary),
    "rivals": lambda options: rivals(options.binary, options.seconds),
    "bounds": lambda options: bounds(options.binary),
    "neighbours": lambda options: neighbours(options.binary, options.seconds, options.size),
    "scale": lambda options: scale(options.binary, options.seconds, options.rounds),
}

parser = argparse.ArgumentParser(prog="make bench", description=__doc__)
parser.add_argument("--binary", type=Path, required=True, help="the umavez to measure")
parser.add_argument("--only", choices=PARTS, nargs="+", default=list(PARTS))
parser.add_argument("--seconds", type=int, default=10, help="the length of each run")
parser.add_argument("--rounds", type=int, default=3, help="how many runs each median has")
parser.add_argument("--size", type=int, default=100, help="of the noisy neighbours' accounts, in percent")
arguments = parser.parse_args()
for part in arguments.only:
    print(f"\n{part}", flush=True)
    PARTS[part](arguments)
