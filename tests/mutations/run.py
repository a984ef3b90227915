"""Scores `umavez check` on programs whose right result is known. Run it with `make mutations`.

Each TOML file here names a folder with a correct program, and lists small edits of it. The check must fail each edit
under `broken`, for one of the rules in its `caught_by`, and pass each under `correct`.
"""

import argparse
import fnmatch
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


@dataclass
class Program:
    name: str
    is_broken: bool
    folder: str
    arguments: list[str] = field(default_factory=list)
    # It was written before its author had read the check.
    held_out: bool = True
    harm: str = ""
    style: str = ""
    # A file, a text that it has exactly once, and the text that replaces it.
    edits: list[list[str]] = field(default_factory=list)
    caught_by: list[str] = field(default_factory=list)
    # The rule that names its harm, where that is only a warning by default.
    warned_by: str = ""
    # Why the check cannot see the harm. Such a program counts as missed, but does not fail the run.
    out_of_reach: str = ""

    def edited_files(self) -> dict[str, str]:
        files: dict[str, str] = {}
        for file, old, new in self.edits:
            text = files.get(file) or (ROOT / self.folder / file).read_text()
            if text.count(old) != 1:
                sys.exit(f"{self.name}: {file} has {old!r} {text.count(old)} times")
            files[file] = text.replace(old, new)
        for text in files.values():
            compile(text, self.name, "exec")
        return files


def programs() -> Iterator[Program]:
    for path in sorted(HERE.glob("*.toml")):
        shared = tomllib.loads(path.read_text())
        entries = {kind: shared.pop(kind, {}) for kind in ("broken", "correct")}
        for kind, named in entries.items():
            for name, entry in named.items():
                yield Program(f"{path.stem}/{kind}/{name}", kind == "broken", **(shared | entry))


def check(umavez: Path, program: Program, options: list[str], log: Path) -> dict[str, Any]:
    # A version manager's shim takes longer to start than these programs take to run.
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    with tempfile.TemporaryDirectory() as folder, log.open("w") as text:
        shutil.copytree(ROOT / program.folder, folder, dirs_exist_ok=True)
        for file, source in program.edited_files().items():
            Path(folder, file).write_text(source)
        command = [str(umavez), "check", "--json", *options, *program.arguments]
        ran = subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=text, check=False)
    return dict(json.loads(ran.stdout or '{"result": "error", "causes": [], "scenarios": []}'))


def warnings(report: dict[str, Any]) -> set[str]:
    findings = [finding for scenario in report["scenarios"] for finding in scenario["findings"]]
    return {finding["rule"] for finding in findings if finding["severity"] == "warning"}


def score(program: Program, report: dict[str, Any]) -> str:
    """A result that was not expected is in capitals."""
    if report["result"] not in ("pass", "fail"):
        return "INCONCLUSIVE"
    if not program.is_broken:
        return "passed" if report["result"] == "pass" else "FALSE ALARM"
    if report["result"] == "fail":
        rules = {rule for cause in report["causes"] for rule in cause["rules"]}
        return "caught" if rules.intersection(program.caught_by) else "OTHER CAUSE"
    if program.warned_by in warnings(report):
        return "warned"
    return "out of reach" if program.out_of_reach else "MISSED"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="programs to run, such as 'shop/broken/*'")
    parser.add_argument("--umavez", type=Path, required=True, help="the binary")
    parser.add_argument("--logs", type=Path, default=ROOT / "target/mutations", help="where the reports go")
    parser.add_argument("--depth", help="search only to this depth")
    given = parser.parse_args()
    given.logs.mkdir(parents=True, exist_ok=True)
    # An edit that no longer fits its program is an error even if that program is not chosen.
    for program in programs():
        program.edited_files()

    scores: dict[str, Counter[str]] = defaultdict(Counter)
    for program in programs():
        if not any(fnmatch.fnmatch(program.name, pattern) for pattern in given.patterns):
            continue
        started = time.monotonic()
        options = ["--fail-fast"] * program.is_broken + (["--depth", given.depth] if given.depth else [])
        log = given.logs / f"{program.name.replace('/', '.')}.log"
        report = check(given.umavez.resolve(), program, options, log)
        result = score(program, report)
        scores["Mutations" if program.held_out else "Not held out"][result] += 1
        causes = [f"{', '.join(cause['rules'])} in {cause['sequence']}" for cause in report["causes"]]
        found = "; ".join(causes or [f"warns of {rule}" for rule in sorted(warnings(report))])
        print(f"{result:12}  {program.name}  ({time.monotonic() - started:.0f} s)  {found}", flush=True)

    for group, counts in scores.items():
        print(f"{group}: " + ", ".join(f"{count} {result.lower()}" for result, count in counts.items()))
    if not scores:
        sys.exit("No program has such a name.")
    return 0 if all(result.islower() for counts in scores.values() for result in counts) else 1


if __name__ == "__main__":
    sys.exit(main())
