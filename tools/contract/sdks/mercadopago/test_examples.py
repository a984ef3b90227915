"""examples/mercadopago, under `umavez check`."""

import json
import shutil
import sys

import pytest

from contract.sandbox import DEMO_ADMIN_TOKEN, ROOT
from contract.sdks.hosts.rig import URL, run

# Each client, the line that gives its key, that line without one, and the SDK's option.
CLIENTS = {
    "pay.py": ('options.custom_headers = {"x-idempotency-key": f"{reference}-pay"}', "", "custom_headers"),
    "pay.mjs": ("{ idempotencyKey: `${reference}-pay` }", "{}", "requestOptions"),
}


@pytest.fixture
def examples(tmp_path):
    """A copy, in which Node finds the pinned SDK."""
    shutil.copytree(ROOT / "examples/mercadopago", tmp_path, ignore=lambda *_: ["node_modules"], dirs_exist_ok=True)
    (tmp_path / "node_modules").symlink_to(ROOT / "tools/node_modules")
    return tmp_path


def check(client, scenarios):
    """The result, the rules that it broke, and the printed report."""
    gateway = ["--url", URL, "--admin-token", DEMO_ADMIN_TOKEN]
    options = ["--profile", "mercadopago", "--intercept", "--json", "--scenario", scenarios]
    program = sys.executable if client.suffix == ".py" else "node"
    checked = run(["umavez", "check", *gateway, *options, "--", program, str(client)])
    print(checked.stderr)
    report = json.loads(checked.stdout)
    findings = [finding for scenario in report["scenarios"] for finding in scenario["findings"]]
    return report["result"], {finding["rule"] for finding in findings}, " ".join(checked.stderr.split())


@pytest.mark.parametrize("name", CLIENTS)
def test_the_correct_client_passes_and_fails_with_the_sdks_own_key(examples, name):
    client = examples / name
    scenarios = "response_lost,response_truncated,error_after_commit,in_flight,key_expired"
    assert check(client, scenarios)[:2] == ("pass", set())

    keyed, unkeyed, option = CLIENTS[name]
    client.write_text(client.read_text().replace(keyed, unkeyed))
    result, rules, text = check(client, "response_lost")
    assert result == "fail" and "duplicate_payment" in rules
    assert option in text.split(" Fix ")[1]


def test_a_cut_body_that_is_taken_for_a_rejection_is_caught(examples):
    result, rules, _ = check(examples / "cut_body.mjs", "response_truncated")
    assert result == "fail" and "duplicate_payment" in rules


def test_a_key_that_is_kept_for_the_next_call_is_caught(examples):
    result, rules, text = check(examples / "kept_key.mjs", "clean")
    assert result == "fail" and "key_reused" in rules
    assert "keeps that key" in text.split(" Fix ")[1]
