import pytest
from shop import charge_by_pix


def test_a_lost_response_makes_one_charge(sandbox):
    sandbox.post("/faults", kind="drop_response", path="/pix/v1/transactions")

    charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1")

    assert sandbox.get("/operations?kind=pix_charge")["total"] == 1
    sandbox.assert_verdict_passes(expect=["payment=2550"])
    with pytest.raises(AssertionError, match="wrong_amount"):
        sandbox.assert_verdict_passes(expect=["payment=25"])


def test_a_new_key_after_a_lost_response_fails_the_verdict(sandbox):
    sandbox.post("/faults", kind="drop_response", path="/pix/v1/transactions")

    with pytest.raises(RuntimeError):
        charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1-t1", tries=1)
    charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1-t2")

    with pytest.raises(AssertionError, match="duplicate_payment"):
        sandbox.assert_verdict_passes()


def test_a_paid_charge_is_approved(sandbox):
    assert sandbox.patch("/account", balanceCents=0)["balanceCents"] == 0
    charge = charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1")

    sandbox.post("/pay", code=charge["pix"]["copyPaste"])

    assert charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1")["status"] == "approved"
    assert 0 < sandbox.get("/account")["balanceCents"] <= 2550


def test_an_unpaid_charge_expires_after_a_day(sandbox):
    charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1")

    sandbox.post("/clock/advance", seconds=86_400)

    assert charge_by_pix(f"{sandbox.url}/pix/v1", sandbox.api_key, "order-1")["expired"]
