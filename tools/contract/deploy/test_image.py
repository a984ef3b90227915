"""The binary as the Dockerfile runs it: its user and variables, no home, a read-only root and one volume."""

import glob
import json
import os
import re
import shutil
import signal
import subprocess
import urllib.error
import urllib.request
from contextlib import contextmanager
from pathlib import Path

import pytest

from contract.sandbox import ROOT

LAST_STAGE = (ROOT / "Dockerfile").read_text().split("\nFROM ")[-1]
IMAGE = dict(re.findall(r"^(USER|ENV|VOLUME|ENTRYPOINT|CMD) (.*)$", LAST_STAGE, re.MULTILINE))
URL = "http://127.0.0.1:8080"


@pytest.fixture
def image(tmp_path):
    """Gives the words that stand for `docker run --read-only --volume ... IMAGE`."""
    (tmp_path / "volume").mkdir()
    (tmp_path / "passwd").write_text(f"umavez:x:{IMAGE['USER']}:{IMAGE['USER']}::/home/umavez:/usr/sbin/nologin\n")

    def run(*arguments, user=IMAGE["USER"], options=()):
        words = f"bwrap --unshare-user --uid {user} --gid {user} --unshare-pid --unshare-ipc --as-pid-1".split()
        words += ["--die-with-parent", "--dev", "/dev", "--proc", "/proc", "--dir", "/tmp", "--chdir", "/"]
        for folder in ["/usr", "/bin", "/lib", "/lib64", "/etc"]:
            words += ["--ro-bind-try", folder, folder]
        words += ["--ro-bind", tmp_path / "passwd", "/etc/passwd", "--bind", tmp_path / "volume", IMAGE["VOLUME"]]
        words += ["--ro-bind", shutil.which("umavez"), "/opt/umavez", "--remount-ro", "/", "--clearenv"]
        for variable in ["PATH=/opt:/usr/bin:/bin", "HOME=/home/umavez", *IMAGE["ENV"].split()]:
            words += ["--setenv", *variable.split("=")]
        return [*words, *options, *json.loads(IMAGE["ENTRYPOINT"]), *(arguments or json.loads(IMAGE["CMD"]))]

    return run


@contextmanager
def container(words, ending=signal.SIGTERM):
    """Gives the credentials that it printed. The signal goes to its first process, as Docker's does."""
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        welcome = ""
        while "Send this twice" not in welcome:
            welcome += process.stdout.readline() or pytest.fail("it exited")
        try:
            yield dict(re.findall(r"^(UMAVEZ_\w+)=(.*)$", welcome, re.MULTILINE))
        finally:
            os.kill(int(Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text()), ending)
    assert process.returncode == (0 if ending == signal.SIGTERM else 128 + ending)


def charge(key):
    body = json.dumps({"amount": 25.5, "payer": {"name": "Cliente Teste", "document": "12345678909"}}).encode()
    headers = {"Authorization": f"Bearer {key}", "Idempotency-Key": "order-7", "Content-Type": "application/json"}
    try:
        with urllib.request.urlopen(urllib.request.Request(f"{URL}/pix/v1/transactions", body, headers)) as response:
            return response.status
    except urllib.error.HTTPError as error:
        return error.code


def test_it_runs_alone_and_keeps_its_data_and_credentials_through_a_kill(image):
    with container(image(), signal.SIGKILL) as made:
        assert made.keys() == {"UMAVEZ_ADMIN_TOKEN", "UMAVEZ_API_KEY", "UMAVEZ_WEBHOOK_SECRET"}
        assert (charge(made["UMAVEZ_API_KEY"]), charge("sk_test_demo")) == (201, 401)
        subprocess.run(image("health"), check=True)
    with container(image()) as again:
        assert again == made
        assert charge(made["UMAVEZ_API_KEY"]) == 200


def test_a_credential_that_was_given_is_not_printed_and_tls_needs_no_other_folder(image, tmp_path):
    given = ["--setenv", "UMAVEZ_API_KEY", "sk_test_ours", "--setenv", "UMAVEZ_TLS_LISTEN", "0.0.0.0:8443"]
    with container(image(options=[*given, "--setenv", "UMAVEZ_EPHEMERAL", "true"])) as made:
        assert made.keys() == {"UMAVEZ_ADMIN_TOKEN", "UMAVEZ_WEBHOOK_SECRET"}
        assert charge("sk_test_ours") == 201
    assert [path.name for path in (tmp_path / "volume").iterdir()] == ["umavez-tls"]


def test_a_user_with_no_name_can_run_it(image):
    with container(image(user=4321)) as made:
        assert charge(made["UMAVEZ_API_KEY"]) == 201


def test_without_nss_wrapper_such_a_user_is_told_the_cause(image):
    libraries = glob.glob("/usr/lib*/*/libnss_wrapper.so") + glob.glob("/lib*/*/libnss_wrapper.so")
    hidden = [word for path in libraries for word in ["--ro-bind", os.devnull, path]]
    result = subprocess.run(image(user=4321, options=hidden), capture_output=True, text=True, check=False, timeout=60)
    assert result.returncode == 1 and "no entry in /etc/passwd" in result.stderr, result


@pytest.mark.parametrize("options", [[], ["--url", os.environ["UMAVEZ_URL"]]], ids=["private", "running"])
def test_it_can_check_a_client(image, options):
    client = (ROOT / "tools/contract/sdks/hosts/clients/pix.sh").read_text()
    check = ["check", "--profile", "pix", "--scenario", "response_lost", "--intercept", *options]
    subprocess.run(image(*check, "--", "sh", "-c", client), check=True)


def test_it_can_run_the_contract(image):
    gateway = ["--base-url", os.environ["UMAVEZ_URL"], "--api-key", "sk_test_demo"]
    subprocess.run(image("contract", "--profile", "pix", *gateway), check=True)
