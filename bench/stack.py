"""A gateway and its PostgreSQL, started as a user would start them."""

import json
import os
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ADMIN_TOKEN = "admin_test_demo"
DIRECT = urllib.request.build_opener(urllib.request.ProxyHandler({}))
JSON = {"Content-Type": "application/json"}
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


def credential(path: str, token: str) -> dict[str, str]:
    return {"api_key": token} if path.startswith("/v1/") else {"Authorization": f"Bearer {token}"}


@dataclass(frozen=True)
class Gateway:
    url: str
    process: subprocess.Popen[str]
    ready_seconds: float

    def send(self, path: str, headers: dict[str, str], body: str = "", method: str | None = None) -> str:
        request = urllib.request.Request(self.url + path, body.encode() or None, headers, method=method)
        with DIRECT.open(request) as response:
            return str(response.read().decode())

    def call(
        self, path: str, token: str, body: object = None, key: str = "", method: str | None = None
    ) -> dict[str, Any]:
        headers = credential(path, token) | JSON | ({"Idempotency-Key": key} if key else {})
        return dict(json.loads(self.send(path, headers, "" if body is None else json.dumps(body), method)))

    def new_account(self, **settings: object) -> str:
        return str(self.call("/sandbox/v1/accounts", ADMIN_TOKEN, settings)["apiKey"])

    @property
    def address(self) -> tuple[str, int]:
        return "127.0.0.1", int(self.url.rsplit(":")[-1])

    def peak_megabytes(self) -> float:
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(status.split("VmHWM:")[1].split()[0]) / 1000


@dataclass(frozen=True)
class Database:
    url: str
    programs: Path

    def run(self, program: str, *arguments: str) -> str:
        command = [str(self.programs / program), *arguments, self.url]
        environment = os.environ | {"PGOPTIONS": "-c search_path=baseline,umavez -c client_min_messages=error"}
        return subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout

    def query(self, sql: str) -> str:
        return self.run("psql", "--no-psqlrc", "-Atq", "--set", "ON_ERROR_STOP=1", "--command", sql).strip()


@contextmanager
def serve(binary: Path, *options: str, cap_megabytes: int = 0) -> Iterator[Gateway]:
    """The request log is on, and goes to a file."""
    cap = ["prlimit", f"--data={cap_megabytes * 10**6}"] if cap_megabytes else []
    command = [*cap, str(binary), "serve", "--listen", "127.0.0.1:0", *options]
    environment = {name: value for name, value in os.environ.items() if not name.startswith("UMAVEZ_")}
    started = time.perf_counter()
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=log, text=True) as process,
    ):
        try:
            assert process.stdout
            url = process.stdout.readline().removeprefix("listening on ").strip()
            if not url:
                log.seek(0)
                raise SystemExit(f"the gateway did not start: {log.read().decode()}")
            yield Gateway(url, process, time.perf_counter() - started)
        finally:
            process.terminate()


@contextmanager
def fresh_stack(binary: Path) -> Iterator[tuple[Gateway, Database]]:
    """The gateway's private PostgreSQL, which the baseline and the row counts use too."""
    with tempfile.TemporaryDirectory() as directory, serve(binary, "--data-dir", directory) as gateway:
        pid, _, _, _, socket_directory, *_ = next(Path(directory).rglob("postmaster.pid")).read_text().splitlines()
        programs = Path(Path(f"/proc/{pid}/cmdline").read_text().split("\0")[0]).parent
        yield gateway, Database(f"postgres://umavez@localhost/postgres?host={socket_directory}", programs)
