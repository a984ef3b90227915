"""The body of action.yml, against a release that tools/dist.sh packed into a folder."""

import os
import platform
import shutil
import subprocess
from pathlib import Path

import pytest

from contract.sandbox import ROOT


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """It stands for github.com."""
    folder = tmp_path_factory.mktemp("server")
    version = subprocess.check_output(["umavez", "--version"], text=True).split()[-1]
    # A debug binary would take long to compress.
    binary = folder / "umavez"
    binary.write_text(f'#!/bin/sh\nexec "{shutil.which("umavez")}" "$@"\n')
    binary.chmod(0o755)
    env = os.environ | {"CARGO_BUILD_TARGET": f"{platform.machine()}-unknown-linux-musl"}
    subprocess.run(
        [ROOT / "tools/dist.sh", binary, folder / f"us/umavez/releases/download/v{version}"], env=env, check=True
    )
    return folder


def act(server, job, **inputs):
    env = {"GITHUB_SERVER_URL": server.as_uri(), "ACTION_REPOSITORY": "us/umavez", "PATH": os.environ["PATH"]}
    env |= {"RUNNER_TEMP": job, "GITHUB_PATH": job / "path"}
    env |= {f"INPUT_{name.upper()}": inputs.get(name, "") for name in ["profile", "command", "intercept", "junit"]}
    (job / "umavez.toml").write_text('scenario = "response_lost"')
    return subprocess.run([ROOT / "tools/action.sh"], env=env, cwd=job, capture_output=True, text=True, check=False)


def test_it_passes_a_correct_client_and_fails_a_broken_one(server, tmp_path):
    correct = f"sh '{ROOT}/tools/contract/sdks/hosts/clients/pix.sh'"
    passed = act(server, tmp_path, profile="pix", command=correct, intercept="true", junit="my report.xml")
    assert passed.returncode == 0 and (tmp_path / "my report.xml").exists(), passed
    assert Path((tmp_path / "path").read_text().strip(), "umavez").exists()

    failed = act(server, tmp_path, profile="pix", command=f"python3 '{ROOT}/examples/broken/new_key_per_try.py'")
    assert failed.returncode == 1 and "duplicate_payment" in failed.stdout, failed


def test_it_runs_nothing_from_a_damaged_archive_or_on_a_doubtful_input(server, tmp_path):
    damaged = shutil.copytree(server, tmp_path / "damaged")
    with next(damaged.rglob("*.tar.gz")).open("ab") as archive:
        archive.write(b"\0")
    for source, intercept, says in [(damaged, "", "Could not install"), (server, "yes", "true or false")]:
        result = act(source, tmp_path, profile="pix", command="touch ran", intercept=intercept)
        assert result.returncode == 2 and says in result.stderr and not (tmp_path / "ran").exists(), result
