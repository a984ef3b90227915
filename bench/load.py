"""Load, from wrk or from pgbench."""

import random
import re
import subprocess
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bench.stack import Database

HERE = Path(__file__).parent
CONNECTIONS = 16


@dataclass(frozen=True)
class Request:
    """load.lua fills in `{uuid}` and `{item}` in the path and the headers."""

    path: str
    headers: dict[str, str]
    body: str = ""
    items: Sequence[str] = field(default=(), repr=False)

    def encode(self) -> str:
        headers = {"Host": "localhost", "Content-Type": "application/json", "Content-Length": len(self.body.encode())}
        lines = [f"{name}: {value}" for name, value in (headers | self.headers).items()]
        return "\r\n".join([f"{'POST' if self.body else 'GET'} {self.path} HTTP/1.1", *lines, "", self.body])


@dataclass(frozen=True)
class Run:
    successes: int
    per_second: float
    median_ms: float
    p99_ms: float


def wrk(url: str, request: Request, seconds: int, connections: int = CONNECTIONS) -> Run:
    """Stops the benchmark if any request fails."""
    with tempfile.TemporaryDirectory() as directory:
        template, items = Path(directory, "request"), Path(directory, "items")
        template.write_bytes(request.encode().encode())
        items.write_text("\n".join(request.items))
        options = ["-t1", f"-c{connections}", f"-d{seconds}s", "--timeout", "30s", "-s", str(HERE / "load.lua")]
        arguments = [str(template), str(items), str(random.getrandbits(31))]
        output = subprocess.check_output(["wrk", *options, url, "--", *arguments], text=True)
    answers, failures, microseconds, median, p99 = map(int, output.splitlines()[-1].split())
    if failures or not answers:
        raise SystemExit(f"{failures} of {answers} requests failed: {request}")
    return Run(answers, answers * 10**6 / microseconds, median / 1000, p99 / 1000)


def baseline(database: Database, seconds: int) -> float:
    """Creates a second, on empty tables."""
    database.query((HERE / "schema.sql").read_text())
    options = ["-n", "-M", "prepared", "-c", str(CONNECTIONS), "-j", "2", "-T", str(seconds)]
    output = database.run("pgbench", *options, "-f", str(HERE / "baseline.sql"))
    return float(re.findall(r"tps = ([\d.]+)", output)[0])
