import pytest
import stripe

PAYMENT = {"amount": 2000, "currency": "usd", "payment_method": "pm_card_visa", "confirm": True}


@pytest.mark.parametrize(
    ("change", "status", "code", "param"),
    [
        ({"amount": None}, 400, "parameter_missing", "amount"),
        ({"amount": 10}, 400, "amount_too_small", "amount"),
        ({"colour": "red"}, 400, "parameter_unknown", "colour"),
        ({"customer": "cus_nobody"}, 400, "resource_missing", "customer"),
        ({"application_fee_amount": 100}, 400, None, "application_fee_amount"),
    ],
)
def test_a_wrong_parameter_is_an_invalid_request(api, change, status, code, param):
    with pytest.raises(stripe.InvalidRequestError) as raised:
        api.payment_intents.create({**PAYMENT, **change})
    assert (raised.value.http_status, raised.value.code, raised.value.param) == (status, code, param)
    assert raised.value.request_id.startswith("req_")


def test_a_route_that_we_lack_says_so(api):
    with pytest.raises(stripe.InvalidRequestError, match="Umavez does not implement"):
        api.subscriptions.list()


def test_a_wrong_api_key_is_an_authentication_error(shop):
    with pytest.raises(stripe.AuthenticationError):
        shop.client("sk_test_nobody").v1.customers.list()


def test_a_key_replays_and_refuses_other_parameters(api):
    first, again = (api.payment_intents.create(PAYMENT, {"idempotency_key": "k"}) for _ in range(2))
    assert (again.id, again.last_response.headers["Idempotent-Replayed"]) == (first.id, "true")
    with pytest.raises(stripe.IdempotencyError):
        api.payment_intents.create({**PAYMENT, "amount": 2001}, {"idempotency_key": "k"})


@pytest.mark.parametrize(
    ("fault", "error"),
    [
        ({"kind": "reject", "status": 429}, stripe.RateLimitError),
        ({"kind": "reject", "status": 503}, stripe.APIError),
        ({"kind": "drop_response"}, stripe.APIConnectionError),
    ],
)
def test_a_fault_raises_its_own_kind_of_error(api, shop, fault, error):
    shop.control("/faults", fault)
    with pytest.raises(error):
        api.payment_intents.create(PAYMENT)


def test_the_sdks_own_retry_pays_once(shop):
    api = shop.client(retries=1).v1
    shop.control("/faults", {"kind": "drop_response"})
    intent = api.payment_intents.create(PAYMENT)
    assert intent.last_response.headers["Idempotent-Replayed"] == "true"
    assert [each.id for each in api.payment_intents.list()] == [intent.id]
