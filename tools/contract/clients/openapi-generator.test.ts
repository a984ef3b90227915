// openapi-generator's typescript-fetch clients, which decode each body into a model.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as charges from "./generated/charges_fetch";
import * as intents from "./generated/intents_fetch";
import * as pix from "./generated/pix_fetch";
import * as sandbox from "./generated/sandbox_fetch";

const url = process.env.UMAVEZ_URL;
const customer = { name: "Cliente Teste", document: "123.456.789-09" };

const control = (accessToken: string) => new sandbox.Configuration({ basePath: `${url}/sandbox/v1`, accessToken });
const admin = new sandbox.AccountsApi(control("admin_test_demo"));
const newApiKey = async () => (await admin.createAccount({ accountInput: { clockFrozen: true } })).apiKey;
const pixApi = (accessToken: string) =>
  new pix.TransactionsApi(new pix.Configuration({ basePath: `${url}/pix/v1`, accessToken }));

/** This generator throws the response, and gives a decoder for each error body. */
async function refusal<Body>(call: Promise<unknown>, decode: (json: unknown) => Body): Promise<Body> {
  const error: { response: Response } = await call.then(
    () => assert.fail("it was accepted"),
    (thrown) => thrown,
  );
  return decode(await error.response.json());
}

test("charges: create, replay, mismatch, then pay with a list", async () => {
  const api = new charges.ChargesApi(new charges.Configuration({ basePath: `${url}/v1`, apiKey: await newApiKey() }));
  const idempotencyKey = crypto.randomUUID();
  const create = (amount: number) => api.createCharge({ idempotencyKey, chargeInput: { amount, customer } });

  const first = await create(14990);
  assert.equal(first.status, charges.ChargeStatus.Pending);
  assert.deepEqual(await create(14990), first);
  const error = await refusal(create(1), charges.ApiErrorFromJSON);
  assert.equal(error.parameter, charges.ErrorCode.IdempotencyKeyPayloadMismatch);

  const card = { number: "4242424242424242", holderName: "CLIENTE TESTE", expMonth: 12, expYear: 2099, cvv: "123" };
  const paid = await api.payCharge({ uuid: first.uuid, paymentInput: [{ method: "credit_card", amount: 14990, card }] });
  assert.deepEqual([paid.paidAmount, paid.transactions[0].card?.brand], [14990, charges.CardBrand.Visa]);
});

test("intents: create, replay, mismatch", async () => {
  const configuration = new intents.Configuration({ basePath: `${url}/api/v1`, accessToken: await newApiKey() });
  const create = (amount: number) =>
    new intents.PaymentIntentsApi(configuration).createPaymentIntent({
      idempotencyKey: "order-1",
      paymentIntentInput: { amount, customer, paymentMethod: "Pix", metadata: { cart: 17 } },
    });

  const first = await create(14990);
  assert.deepEqual([first.status, first.metadata], [intents.PaymentIntentStatus.Processing, { cart: 17 }]);
  assert.deepEqual(await create(14990), first);
  const error = await refusal(create(1), intents.ProblemFromJSON);
  assert.equal(error.type, intents.ErrorCode.IdempotencyKeyPayloadMismatch);
});

test("pix: 201, 200, 202 and a conflict", async () => {
  const api = pixApi(await newApiKey());
  const create = (amount: number) =>
    api.createChargeRaw({ idempotencyKey: "order-1-t1", chargeInput: { amount, payer: customer } });

  const first = await create(19.99);
  const { data } = await first.value();
  assert.deepEqual([first.raw.status, data.status, data.amount], [201, pix.TransactionStatus.Pending, 19.99]);
  const again = await create(19.99);
  assert.deepEqual([again.raw.status, await again.value()], [200, { success: true, data, idempotent: true }]);
  const { error } = await refusal(create(1), pix.ErrorResponseFromJSON);
  assert.equal(error.code, pix.ErrorCode.IdempotencyConflict);

  const destination = { type: pix.DestinationType.PixKey, value: "reconcile@umavez.test" };
  const unsure = await api.createTransferRaw({ transferInput: { externalId: "payout-1", amount: 5, destination } });
  assert.deepEqual([unsure.raw.status, (await unsure.value()).data.processingState], [202, "reconciling"]);
});

test("sandbox: a lost response, the replay in the journal, and a conflict", async () => {
  const apiKey = await newApiKey();
  const create = () =>
    pixApi(apiKey).createCharge({ idempotencyKey: "order-1", chargeInput: { amount: 5, payer: customer } });

  await new sandbox.FaultsApi(control(apiKey)).armFault({ faultInput: { kind: "drop_response" } });
  await assert.rejects(create, pix.FetchError);
  await create();

  const { data } = await new sandbox.JournalApi(control(apiKey)).listRequests({ key: "order-1" });
  assert.deepEqual([data[0].decision, data[1].fault], [sandbox.Decision.Replayed, sandbox.FaultKind.DropResponse]);
  assert.equal((await new sandbox.VerdictApi(control(apiKey)).getVerdict()).result, "pass");
  const error = await refusal(admin.createAccount({ accountInput: { apiKey } }), sandbox.ProblemFromJSON);
  assert.equal(error.type, sandbox.ErrorCode.Conflict);
});
