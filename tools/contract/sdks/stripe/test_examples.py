import subprocess
import sys

from contract.sandbox import ROOT

STEPS = "response_lost,response_truncated,in_flight,gateway_error,declined,undecided,double_click,reload"


def check(example, steps):
    command = [sys.executable, ROOT / "examples" / "stripe" / example]
    options = ["--profile", "stripe", "--scenario", steps]
    done = subprocess.run(["umavez", "check", *options, "--", *command], capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


def test_the_client_with_its_own_key_passes():
    status, report = check("buy.py", STEPS)
    assert status == 0, report


def test_the_client_with_the_sdks_key_fails_and_is_told_the_sdks_option():
    status, report = check("sdk_key.py", "response_lost")
    assert status == 1, report
    assert "duplicate_payment" in report
    assert "idempotency_key" in report.split("  Fix ")[1].split("  Repeat ")[0]
