"""Scores `umavez check` on programs whose right result is known. Run it with `make mutations`.

Each TOML file here names a folder with a correct program, and lists small edits of it. The check must fail each edit
under `broken`, for one of the rules in its `caught_by`, and pass each under `correct`.
"""

import argparse
import fnmatch
import json
import shutil
import subprocess
import sys
import tempfile
import time
import tomllib
from collections import Counter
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
    arguments: list[str]
    harm: str = ""
    style: str = ""
    # A file, a text that it has exactly once, and the text that replaces it.
    edits: list[list[str]] = field(default_factory=list)
    caught_by: list[str] = field(default_factory=list)
    # Why the check cannot see the harm. Such a program counts as missed, but does not fail the run.
    out_of_reach: str = ""

    def write(self, folder: Path) -> None:
        shutil.copytree(ROOT / self.folder, folder, dirs_exist_ok=True)
        for file, old, new in self.edits:
            text = (folder / file).read_text()
            if text.count(old) != 1:
                sys.exit(f"{self.name}: {file} has {old!r} {text.count(old)} times")
            (folder / file).write_text(text.replace(old, new))


def programs() -> Iterator[Program]:
    for path in sorted(HERE.glob("*.toml")):
        base = tomllib.loads(path.read_text())
        for kind in ("broken", "correct"):
            for name, entry in base.get(kind, {}).items():
                given = {"folder": base["folder"], "arguments": base.get("arguments", []), **entry}
                yield Program(f"{path.stem}/{kind}/{name}", kind == "broken", **given)


def check(umavez: Path, program: Program, options: list[str], log: Path) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder, log.open("w") as text:
        program.write(Path(folder))
        command = [str(umavez), "check", "--json", *options, *program.arguments]
        report = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, stderr=text, check=False).stdout
    return dict(json.loads(report or '{"result": "error", "causes": []}'))


def score(program: Program, report: dict[str, Any]) -> str:
    if report["result"] not in ("pass", "fail"):
        return "INCONCLUSIVE"
    if not program.is_broken:
        return "passed" if report["result"] == "pass" else "FALSE ALARM"
    if report["result"] == "pass":
        return "out of reach" if program.out_of_reach else "MISSED"
    rules = {rule for cause in report["causes"] for rule in cause["rules"]}
    return "caught" if rules.intersection(program.caught_by) else "OTHER CAUSE"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="programs to run, such as 'shop/broken/*'")
    parser.add_argument("--umavez", type=Path, required=True, help="the binary")
    parser.add_argument("--logs", type=Path, default=ROOT / "target/mutations", help="where the reports go")
    parser.add_argument("--depth", help="search only to this depth")
    given = parser.parse_args()
    given.logs.mkdir(parents=True, exist_ok=True)

    scores: Counter[str] = Counter()
    for program in programs():
        if not any(fnmatch.fnmatch(program.name, pattern) for pattern in given.patterns):
            continue
        started = time.monotonic()
        log = given.logs / f"{program.name.replace('/', '.')}.log"
        # The default search begins with all of depth 1, so a program that fails there needs no more.
        searches = [["--depth", given.depth]] if given.depth else [["--depth", "1"]] * program.is_broken + [[]]
        for options in searches:
            report = check(given.umavez.resolve(), program, options, log)
            if report["result"] == "fail":
                break
        result = score(program, report)
        scores[result] += 1
        causes = "; ".join(f"{', '.join(cause['rules'])} in {cause['sequence']}" for cause in report["causes"])
        print(f"{result:12}  {program.name}  ({time.monotonic() - started:.0f} s)  {causes}", flush=True)

    print(", ".join(f"{count} {result.lower()}" for result, count in scores.items()) or "No program has such a name.")
    return 0 if scores and all(result.islower() for result in scores) else 1


if __name__ == "__main__":
    sys.exit(main())
