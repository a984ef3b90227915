"""openapi-python-client's clients. The tests are annotated so that mypy checks their use of the models."""

import os
import uuid

import charges_client
import httpx
import intents_client
import pix_client
import pytest
import sandbox_client
from charges_client import models as charges
from charges_client.api.charges import create_charge, pay_charge
from intents_client import models as intents
from intents_client.api.payment_intents import create_payment_intent
from pix_client import models as pix
from pix_client.api.transactions import create_charge as create_pix_charge
from pix_client.api.transactions import create_transfer
from pix_client.types import Response
from sandbox_client import models as sandbox
from sandbox_client.api.accounts import create_account
from sandbox_client.api.faults import arm_fault
from sandbox_client.api.journal import list_requests
from sandbox_client.api.verdict import get_verdict

URL = os.environ["UMAVEZ_URL"]
NAME, DOCUMENT = "Cliente Teste", "123.456.789-09"
ADMIN = sandbox_client.AuthenticatedClient(f"{URL}/sandbox/v1", token="admin_test_demo")


@pytest.fixture
def api_key() -> str:
    account = create_account.sync(client=ADMIN, body=sandbox.AccountInput(clock_frozen=True))
    assert isinstance(account, sandbox.OpenedAccount)
    return account.api_key


def charge_by_pix(api_key: str, amount: float) -> Response[pix.ErrorResponse | pix.TransactionResponse]:
    client = pix_client.AuthenticatedClient(f"{URL}/pix/v1", token=api_key)
    body = pix.ChargeInput(amount=amount, payer=pix.CustomerInput(name=NAME, document=DOCUMENT))
    return create_pix_charge.sync_detailed(client=client, body=body, idempotency_key="order-1")


def test_charges_create_replay_mismatch_then_pay_with_a_list(api_key: str) -> None:
    client = charges_client.AuthenticatedClient(f"{URL}/v1", token=api_key, prefix="", auth_header_name="api_key")
    key = str(uuid.uuid4())

    def create(amount: int) -> charges.Charge | charges.ApiError | None:
        body = charges.ChargeInput(amount=amount, customer=charges.CustomerInput(name=NAME, document=DOCUMENT))
        return create_charge.sync(client=client, body=body, idempotency_key=key)

    first = create(14990)
    assert isinstance(first, charges.Charge) and first.status is charges.ChargeStatus.PENDING
    assert create(14990) == first
    error = create(1)
    assert isinstance(error, charges.ApiError)
    assert error.parameter is charges.ErrorCode.IDEMPOTENCY_KEY_PAYLOAD_MISMATCH

    payment = charges.PaymentInput(method=charges.PaymentMethod.BOLETO, amount=14990)
    paid = pay_charge.sync(first.uuid, client=client, body=[payment])
    assert isinstance(paid, charges.Charge) and isinstance(paid.transactions[0].boleto, charges.Boleto)
    assert paid.transactions[0].boleto.due_date > first.created_at.date()


def test_intents_create_replay_mismatch(api_key: str) -> None:
    client = intents_client.AuthenticatedClient(f"{URL}/api/v1", token=api_key)

    def create(amount: int) -> intents.PaymentIntent | intents.Problem | None:
        customer = intents.CustomerInput(name=NAME, document=DOCUMENT)
        body = intents.PaymentIntentInput(amount=amount, payment_method=intents.PaymentMethod.PIX, customer=customer)
        return create_payment_intent.sync(client=client, body=body, idempotency_key="order-1")

    first = create(14990)
    assert isinstance(first, intents.PaymentIntent) and first.status is intents.PaymentIntentStatus.PROCESSING
    assert create(14990) == first
    error = create(1)
    assert isinstance(error, intents.Problem) and error.type_ is intents.ErrorCode.IDEMPOTENCY_KEY_PAYLOAD_MISMATCH


def test_pix_201_200_202_and_a_conflict(api_key: str) -> None:
    first, again, changed = (charge_by_pix(api_key, amount) for amount in [19.99, 19.99, 1])
    assert [first.status_code, again.status_code, changed.status_code] == [201, 200, 409]
    assert isinstance(first.parsed, pix.TransactionResponse) and isinstance(first.parsed.data.pix, pix.Pix)
    assert first.parsed.data.status is pix.TransactionStatus.PENDING and first.parsed.data.amount == 19.99
    assert again.parsed == pix.TransactionResponse(success=True, data=first.parsed.data, idempotent=True)
    assert isinstance(changed.parsed, pix.ErrorResponse)
    assert changed.parsed.error.code is pix.ErrorCode.IDEMPOTENCY_CONFLICT

    destination = pix.DestinationInput(type_=pix.DestinationType.PIX_KEY, value="reconcile@umavez.test")
    unsure = create_transfer.sync_detailed(
        client=pix_client.AuthenticatedClient(f"{URL}/pix/v1", token=api_key),
        body=pix.TransferInput(external_id="payout-1", amount=5, destination=destination),
    )
    assert unsure.status_code == 202 and isinstance(unsure.parsed, pix.TransactionResponse)
    assert unsure.parsed.data.processing_state == "reconciling"


def test_sandbox_a_lost_response_the_replay_in_the_journal_and_a_conflict(api_key: str) -> None:
    control = sandbox_client.AuthenticatedClient(f"{URL}/sandbox/v1", token=api_key)

    arm_fault.sync(client=control, body=sandbox.FaultInput(kind=sandbox.FaultKind.DROP_RESPONSE))
    with pytest.raises(httpx.TransportError):
        charge_by_pix(api_key, 5)
    charge_by_pix(api_key, 5)

    journal = list_requests.sync(client=control, key="order-1")
    assert isinstance(journal, sandbox.JournalPage)
    assert journal.data[0].decision is sandbox.Decision.REPLAYED
    assert journal.data[1].fault is sandbox.FaultKind.DROP_RESPONSE
    verdict = get_verdict.sync(client=control)
    assert isinstance(verdict, sandbox.Verdict) and verdict.result.value == "pass"
    error = create_account.sync(client=ADMIN, body=sandbox.AccountInput(api_key=api_key))
    assert isinstance(error, sandbox.Problem) and error.type_ is sandbox.ErrorCode.CONFLICT
