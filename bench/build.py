"""Times a first build of each revision, from a new clone whose crates are already downloaded."""

import argparse
import os
import shutil
import subprocess
import time
from pathlib import Path

from bench import report

ROOT = Path(__file__).parent.parent
# `make run` builds the first. The image and `cargo install` build the second.
PROFILES = ["dev", "release"]


def build_seconds(revision: str, profile: str) -> float:
    """The clone stays, so that its binary can be measured."""
    commit = subprocess.check_output(["git", "rev-parse", "--short", revision], cwd=ROOT, text=True).strip()
    clone = ROOT / "target" / "bench" / f"{commit}-{profile}"
    shutil.rmtree(clone, ignore_errors=True)
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, clone], check=True)
    environment = os.environ | {"SQLX_OFFLINE": "true", "CARGO_TARGET_DIR": str(clone / "target")}

    def run(*command: str) -> None:
        subprocess.run(command, cwd=clone, env=environment, check=True)

    run("git", "checkout", "--quiet", commit)
    run("cargo", "fetch", "--quiet", "--locked")
    started = time.perf_counter()
    run("cargo", "build", "--quiet", "--locked", "--timings", "--profile", profile, "--bin", "umavez")
    return time.perf_counter() - started


parser = argparse.ArgumentParser(prog="python3 -m bench.build", description=__doc__)
parser.add_argument("revisions", nargs="*", default=["HEAD"])
parser.add_argument("--only", choices=PROFILES, nargs="+", default=PROFILES)
arguments = parser.parse_args()
for profile in arguments.only:
    for revision in arguments.revisions:
        report.show(f"A clean {profile} build of {revision}", f"{build_seconds(revision, profile):.0f} s")
