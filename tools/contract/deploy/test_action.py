"""The body of action.yml, against a release that tools/dist.sh packed into a folder."""

import json
import os
import platform
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest

from contract.sandbox import ROOT

TOKEN = "token-of-the-job"


class PrivateRepository(BaseHTTPRequestHandler):
    """It stands for GitHub's API. A request with no token finds nothing."""

    def do_GET(self):
        files = {file.name: file for file in self.server.folder.glob("*.tar.gz*")}
        version = subprocess.check_output(["umavez", "--version"], text=True).split()[-1]
        body = None
        if self.path == f"/repos/us/umavez/releases/tags/v{version}":
            assets = [{"name": name, "url": f"http://{self.headers['Host']}/assets/{name}"} for name in files]
            body = json.dumps({"assets": assets}).encode()
        elif self.path.startswith("/assets/") and self.headers["Accept"] == "application/octet-stream":
            body = files[self.path.removeprefix("/assets/")].read_bytes()
        if not body or self.headers["Authorization"] != f"Bearer {TOKEN}":
            self.send_error(404)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(body)


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    # A debug binary would take long to compress.
    binary = folder / "umavez"
    binary.write_text(f'#!/bin/sh\nexec "{shutil.which("umavez")}" "$@"\n')
    binary.chmod(0o755)
    env = os.environ | {"CARGO_BUILD_TARGET": f"{platform.machine()}-unknown-linux-musl"}
    subprocess.run([ROOT / "tools/dist.sh", binary, folder], env=env, check=True)
    return folder


def act(release, job, **inputs):
    inputs = {"profile": "", "command": "", "intercept": "", "junit": "", "token": TOKEN} | inputs
    env = {
        "ACTION_REPOSITORY": "us/umavez",
        "PATH": os.environ["PATH"],
        "RUNNER_TEMP": job,
        "GITHUB_PATH": job / "path",
    }
    env |= {f"INPUT_{name.upper()}": value for name, value in inputs.items()}
    (job / "umavez.toml").write_text('scenario = "response_lost"')
    with HTTPServer(("127.0.0.1", 0), PrivateRepository) as server:
        server.folder = release
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env |= dict.fromkeys(["GITHUB_API_URL", "GITHUB_SERVER_URL"], f"http://127.0.0.1:{server.server_port}")
        action = [ROOT / "tools/action.sh"]
        result = subprocess.run(action, env=env, cwd=job, capture_output=True, text=True, check=False)
        server.shutdown()
    return result


def test_it_passes_a_correct_client_and_fails_a_broken_one(release, tmp_path):
    correct = f"! printenv INPUT_TOKEN && sh '{ROOT}/tools/contract/sdks/hosts/clients/pix.sh'"
    passed = act(release, tmp_path, profile="pix", command=correct, intercept="true", junit="my report.xml")
    assert passed.returncode == 0 and (tmp_path / "my report.xml").exists(), passed
    assert Path((tmp_path / "path").read_text().strip(), "umavez").exists()

    failed = act(release, tmp_path, profile="pix", command=f"python3 '{ROOT}/examples/broken/new_key_per_try.py'")
    assert failed.returncode == 1 and "duplicate_payment" in failed.stdout, failed


def test_it_runs_nothing_from_a_damaged_archive_or_on_a_doubtful_input(release, tmp_path):
    damaged = shutil.copytree(release, tmp_path / "damaged")
    with next(damaged.rglob("*.tar.gz")).open("ab") as archive:
        archive.write(b"\0")
    for source, inputs, says in [
        (damaged, {}, "Could not install"),
        (release, {"token": ""}, "If its repository is private"),
        (release, {"intercept": "yes"}, "true or false"),
    ]:
        result = act(source, tmp_path, profile="pix", command="touch ran", **inputs)
        assert result.returncode == 2 and says in result.stderr and not (tmp_path / "ran").exists(), result
