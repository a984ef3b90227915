"""What the GitHub workflows need, and actionlint does not check."""

import os
import re
import shutil
import subprocess

from contract.sandbox import ROOT

# The first major version of each action that runs on Node 24. The runners no longer have Node 20.
FIRST_ON_NODE_24 = {
    "actions/checkout": 5,
    "actions/download-artifact": 7,
    "actions/setup-node": 5,
    "actions/setup-python": 6,
    "actions/upload-artifact": 6,
    "docker/login-action": 4,
    "mamba-org/setup-micromamba": 3,
    "Swatinem/rust-cache": 2,
}


def test_no_action_needs_node_20():
    text = "".join(file.read_text() for file in (ROOT / ".github/workflows").iterdir())
    used = re.findall(r"uses: (\S+)@v(\d+)", text)
    assert used and [(name, major) for name, major in used if int(major) < FIRST_ON_NODE_24[name]] == []


def test_apt_is_asked_for_the_package_that_has_musl_gcc(tmp_path):
    # These stand for the programs of a machine that lacks it.
    for name, script in [("apt-get", 'echo "$@"'), ("id", "echo 0")]:
        (tmp_path / name).write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / name).chmod(0o755)
    os.symlink(shutil.which("env"), tmp_path / "env")
    command = [ROOT / "tools/install.sh", "musl-gcc"]
    result = subprocess.run(command, env={"PATH": tmp_path}, capture_output=True, text=True, check=False)
    assert result.stdout.split()[-1] == "musl-tools", result
