"""`make docs-test`: runs each page's `sh` blocks as typed, in one shell, on a fresh gateway."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from contract.sandbox import ROOT

BLOCK = re.compile(r"^( *)```sh\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
TIMEOUT_SECONDS = 600

# curl exits 0 on these, though they mean that the command is wrong, unless the page is about them.
MISTAKES = {"400", "401", "404", "405", "415"}

# One line, which takes the place of the page's title.
PRELUDE = (
    "set -e -o pipefail; unset UMAVEZ_URL LISTEN ARGS MAKEFLAGS MAKELEVEL; "
    "trap 'echo \"line $LINENO failed: $BASH_COMMAND\" >&2' ERR; "
    'curl() { command curl --dump-header "$(mktemp "$CURL_HEADERS/XXXXXX")" "$@"; }'
)


def script(text: str) -> str:
    """The blocks, each on the line that it has in the page, so that errors name that line."""
    lines = [PRELUDE]
    for block in BLOCK.finditer(text):
        lines += [""] * (text.count("\n", 0, block.start(2)) - len(lines))
        lines += [line.removeprefix(block[1]) for line in block[2].splitlines()]
    return "\n".join(lines) + "\n"


def run(text: str, scratch: Path) -> str | None:
    """What went wrong, if anything."""
    (scratch / "page.sh").write_text(script(text))
    headers = scratch / "headers"
    headers.mkdir()
    with (scratch / "output").open("w") as output:
        shell = subprocess.Popen(
            [ROOT / "tools/with-gateway.sh", "bash", scratch / "page.sh"],
            cwd=ROOT,
            env=os.environ | {"LISTEN": "127.0.0.1:8080", "CURL_HEADERS": str(headers)},
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        try:
            status = shell.wait(TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            return f"it ran for more than {TIMEOUT_SECONDS} s"
        finally:
            # The group is the shell's own, and holds whatever the page left in the background.
            with contextlib.suppress(ProcessLookupError):
                os.killpg(shell.pid, signal.SIGTERM)
            shell.wait()
    if status != 0:
        return f"it exited {status}"
    dumps = "".join(path.read_text(errors="replace") for path in headers.iterdir())
    met = MISTAKES.intersection(re.findall(r"^HTTP/\S+ (\d+)", dumps, re.MULTILINE))
    unexplained = sorted(code for code in met if not re.search(rf"\b{code}\b", text))
    return f"curl got {', '.join(unexplained)}, which the page never mentions" if unexplained else None


def main() -> int:
    every_page = sorted([*ROOT.glob("README*.md"), *ROOT.glob("docs/*.md")])
    pages = [Path(name) for name in sys.argv[1:]] or every_page
    failed = False
    for page in pages:
        text = page.read_text()
        blocks = len(BLOCK.findall(text))
        if blocks == 0:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            problem = run(text, Path(scratch))
            if problem:
                failed = True
                print(Path(scratch, "output").read_text(errors="replace")[-6000:])
        print(f"{'FAIL' if problem else 'pass'}  {page.name}: {problem or f'{blocks} run'}", flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
