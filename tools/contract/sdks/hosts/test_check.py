"""`umavez check --intercept`."""

import pytest

from contract import sandbox
from contract.sdks.hosts.rig import PIX_CLIENTS, URL, run


def check(*options, command):
    return run(["umavez", "check", "--intercept", "--scenario", "response_lost", *options, "--", *command])


@pytest.mark.parametrize("options", [[], ["--url", URL, "--admin-token", sandbox.DEMO_ADMIN_TOKEN]])
def test_check_passes_a_correct_client_and_fails_one_that_pays_twice(options):
    passed = check("--profile", "pix", *options, command=PIX_CLIENTS["node-fetch"])
    assert passed.returncode == 0, passed

    new_keys = 'for try in 1 2; do UMAVEZ_ORDER_ID=$UMAVEZ_ORDER_ID-$try "$@" | head -1 | grep -q ^2 && break; done'
    failed = check("--profile", "pix", *options, command=["sh", "-c", new_keys, "sh", *PIX_CLIENTS["php"]])
    assert failed.returncode == 1 and "duplicate_payment" in failed.stdout, failed
    assert " --intercept " in failed.stdout.split("Repeat")[1]


def test_check_stops_at_a_client_that_was_missed():
    missed = check("--profile", "pix", command=["env", "-u", "NODE_OPTIONS", *PIX_CLIENTS["node-fetch"]])
    assert missed.returncode == 2 and "real provider" in " ".join(missed.stderr.split()), missed


def test_check_asks_for_the_name_of_a_profile_that_has_none():
    refused = check("--profile", "charges", command=["true"])
    assert refused.returncode == 2 and "--allow-host NAME=charges" in refused.stderr, refused
