"""Runs a client in an account of its own. These clients know the providers' real addresses."""

import os
import subprocess
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from contract import sandbox

if Path("/proc/net/route").read_text().splitlines()[1:]:
    sys.exit("This machine has a network, so a client could reach a provider. Run tools/sdks.sh.")

CLIENTS = Path(__file__).parent / "clients"
URL = os.environ["UMAVEZ_URL"]
EXEC = ["umavez", "exec", "--url", URL, "--"]

PIX_CLIENTS = {
    "curl": ["sh", f"{CLIENTS}/pix.sh"],
    "php": ["php", f"{CLIENTS}/pix.php"],
    **{f"node-{name}": ["node", f"{CLIENTS}/pix.mjs", name] for name in ["fetch", "https"]},
    "deno": ["deno", "run", "--allow-net", "--allow-env", f"{CLIENTS}/pix.mjs", "fetch"],
    **{
        f"python-{name}": [sys.executable, f"{CLIENTS}/pix_charge.py", name]
        for name in ["urllib", "requests", "httpx", "async_httpx", "aiohttp"]
    },
}


@dataclass
class Trace:
    """What a client printed, and how many requests the gateway got from it."""

    lines: list[str]
    requests: int


def run(command: list[str], variables: Mapping[str, str] = {}) -> subprocess.CompletedProcess[str]:
    env = {"PATH": os.environ["PATH"], "HOME": os.environ["HOME"], "DENO_NO_UPDATE_CHECK": "1", **variables}
    return subprocess.run(command, env=env, check=False, capture_output=True, text=True, timeout=120)


def trace(command: list[str], variables: Mapping[str, str] = {}, fault: str | None = None) -> Trace:
    key = sandbox.open_account()["apiKey"]
    if fault:
        sandbox.call(key, "/sandbox/v1/faults", {"kind": fault})
    result = run(command, {"UMAVEZ_API_KEY": key, "UMAVEZ_ORDER_ID": str(uuid.uuid4()), **variables})
    print(result.stderr, file=sys.stderr)
    return Trace(result.stdout.splitlines(), len(sandbox.call(key, "/sandbox/v1/requests")["data"]))


@contextmanager
def gateway(*options: str) -> Iterator[dict[str, str]]:
    """A further gateway. It gives the labelled lines that `serve` prints."""
    command = ["umavez", "serve", "--ephemeral", "--listen", "127.0.0.1:0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            lines = iter(process.stdout.readline, "\n")
            labelled = {"url": next(lines).split()[-1]}
            yield labelled | {label: value.strip() for label, value in (line.split(":", 1) for line in lines)}
        finally:
            process.terminate()
