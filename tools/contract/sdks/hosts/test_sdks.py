"""The official SDKs reach the sandbox with their default settings, and meet its faults as they do directly."""

import sys

import pytest

from contract.sdks.hosts.rig import CLIENTS, Trace, gateway, trace

PYTHON = [sys.executable, f"{CLIENTS}/sdk_payment.py"]
NODE = ["node", f"{CLIENTS}/sdk-payment.mjs"]

# Each one's profile, its command, and what it does when its connection is dropped.
SDKS = {
    "stripe-python-module": ("stripe", [*PYTHON, "stripe_module"], Trace(["succeeded"], 2)),
    "stripe-python-client": ("stripe", [*PYTHON, "stripe_client"], Trace(["error APIConnectionError"], 1)),
    "stripe-python-async": ("stripe", [*PYTHON, "stripe_async"], Trace(["succeeded"], 2)),
    "stripe-node": ("stripe", [*NODE, "stripe"], Trace(["succeeded"], 2)),
    "mercadopago-python": ("mercadopago", [*PYTHON, "mercadopago"], Trace(["error ConnectionError"], 1)),
    "mercadopago-node": ("mercadopago", [*NODE, "mercadopago"], Trace(["pending"], 2)),
}


@pytest.fixture(scope="module")
def urls():
    ports = ",".join({f"{profile}=127.0.0.1:0" for profile, _, _ in SDKS.values()})
    with gateway("--profile-listen", ports) as urls, pytest.MonkeyPatch.context() as patch:
        patch.setenv("UMAVEZ_URL", urls["url"])
        yield urls


@pytest.mark.parametrize("name", SDKS)
def test_a_broken_connection_is_the_same_as_directly(name, urls):
    profile, command, when_dropped = SDKS[name]
    intercepted, direct = ["umavez", "exec", "--url", urls["url"], "--", *command], {"DIRECT_URL": urls[profile]}

    assert trace(command, direct, "drop_response") == when_dropped
    assert trace(intercepted, fault="drop_response") == when_dropped
    cut_short = trace(command, direct, "truncate_response")
    assert cut_short.requests > 0 and trace(intercepted, fault="truncate_response") == cut_short
