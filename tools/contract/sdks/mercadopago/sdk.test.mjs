// Every route, through the Node SDK.
import assert from "node:assert/strict";
import { test } from "node:test";

import * as sdk from "mercadopago";
import { AppConfig } from "mercadopago/dist/utils/config/index.js";

import { openAccount } from "../account.mjs";

AppConfig.BASE_URL = `${process.env.UMAVEZ_URL}/mercadopago`;

const payer = {
  email: "cliente@example.com",
  first_name: "Ana",
  last_name: "Lima",
  identification: { type: "CPF", number: "12345678909" },
};
const address = {
  zip_code: "01310100",
  street_name: "Rua de Teste",
  street_number: "100",
  neighborhood: "Centro",
  city: "São Paulo",
};
const pix = { transaction_amount: 59.9, payment_method_id: "pix", payer };
const state = (made) => `${made.status} ${made.status_detail}`;

async function openShop(t) {
  const account = await openAccount(t);
  // The SDK keeps a call's options on its config, so each call gets a new one.
  const api = (Client) => new Client(new sdk.MercadoPagoConfig({ accessToken: account.apiKey }));
  const token = async (name = "APRO", card_number = "5031433215406351") => {
    const card = { card_number, expiration_month: "11", expiration_year: "2060", security_code: "123" };
    return (await api(sdk.CardToken).create({ body: { ...card, cardholder: { name } } })).id;
  };
  const pay = (token, more) =>
    api(sdk.Payment).create({ body: { transaction_amount: 59.9, token, installments: 1, payer, ...more } });
  const order = (payment_method, more) => {
    const transactions = { payments: [{ amount: "59.90", payment_method }] };
    return api(sdk.Order).create({ body: { type: "online", total_amount: "59.90", payer, transactions, ...more } });
  };
  const byCard = async (name) => ({ id: "master", type: "credit_card", token: await token(name), installments: 1 });
  return { ...account, api, token, pay, order, byCard };
}

test("a card is approved, rejected or challenged", async (t) => {
  const { api, token, pay } = await openShop(t);
  const card = await token();
  assert.equal((await api(sdk.CardToken).get({ id: card })).last_four_digits, "6351");
  const paid = await pay(card);
  assert.ok(Number.isSafeInteger(paid.id));
  assert.equal(state(await api(sdk.Payment).get({ id: paid.id })), "approved accredited");
  assert.equal(state(await pay(await token("OTHE"))), "rejected cc_rejected_other_reason");

  const challenged = await pay(await token("Ana", "5483928164574623"), { three_d_secure_mode: "optional" });
  assert.equal(state(challenged), "pending pending_challenge");
  const body = new URLSearchParams("outcome=pass");
  await fetch(challenged.three_ds_info.external_resource_url, { method: "POST", body });
  assert.equal((await api(sdk.Payment).get({ id: challenged.id })).status, "approved");
});

test("a Pix and a boleto are paid by their codes", async (t) => {
  const { api, control } = await openShop(t);
  for (const [payment_method_id, codeOf] of [
    ["pix", (payment) => payment.point_of_interaction.transaction_data.qr_code],
    ["bolbradesco", (payment) => payment.transaction_details.digitable_line],
  ]) {
    const body = { ...pix, payment_method_id, payer: { ...payer, address: { ...address, federal_unit: "SP" } } };
    const payment = await api(sdk.Payment).create({ body });
    assert.equal(payment.status, "pending");
    await control("/pay", { code: codeOf(payment) });
    assert.equal((await api(sdk.Payment).get({ id: payment.id })).status, "approved");
  }
});

test("an authorization is captured in part and refunded, or cancelled", async (t) => {
  const { api, token, pay } = await openShop(t);
  const authorize = async () => (await pay(await token(), { capture: false })).id;
  assert.equal((await api(sdk.Payment).cancel({ id: await authorize() })).status, "cancelled");
  const id = await authorize();
  assert.equal((await api(sdk.Payment).capture({ id, transaction_amount: 40.5 })).transaction_amount, 40.5);

  const refunds = api(sdk.PaymentRefund);
  const part = await refunds.create({ payment_id: id, body: { amount: 10 } });
  await refunds.total({ payment_id: id });
  assert.deepEqual((await refunds.list({ payment_id: id })).map(({ amount }) => amount), [10, 30.5]);
  assert.equal((await refunds.get({ payment_id: id, refund_id: part.id })).amount, 10);
});

test("searches are paged", async (t) => {
  const { api, order } = await openShop(t);
  // The SDK asks for 100 at a time.
  const made = await Promise.all(Array.from({ length: 101 }, () => api(sdk.Payment).create({ body: pix })));
  const found = [];
  for await (const { id } of api(sdk.Payment).searchAll({ options: { criteria: "asc" } })) found.push(id);
  assert.deepEqual(found, made.map(({ id }) => id).sort((a, b) => a - b));

  const byPix = { id: "pix", type: "bank_transfer" };
  const [oldest] = [await order(byPix), await order(byPix), await order(byPix)];
  const dates = { begin_date: "2020-01-01T00:00:00Z", end_date: "2100-01-01T00:00:00Z" };
  const { data, paging } = await api(sdk.Order).search({ options: { ...dates, page: 2, page_size: 2 } });
  assert.deepEqual([data.map(({ id }) => id), paging.total_pages], [[oldest.id], "2"]);
});

test("an order is processed, captured and refunded, or canceled", async (t) => {
  const { api, order, byCard } = await openShop(t);
  const orders = api(sdk.Order);
  const { id, transactions } = await order(await byCard(), { processing_mode: "manual", capture_mode: "manual" });
  assert.equal(state(await orders.process({ id })), "action_required waiting_capture");
  assert.equal(state(await orders.capture({ id })), "processed accredited");
  const body = { transactions: [{ id: transactions.payments[0].id, amount: "9.90" }] };
  assert.equal(state(await orders.refund({ id, body })), "processed partially_refunded");
  await orders.refund({ id });
  assert.equal(state(await orders.get({ id })), "refunded refunded");

  const withAddress = { ...payer, address: { ...address, state: "SP" } };
  const boleto = await order({ id: "boleto", type: "ticket" }, { payer: withAddress });
  assert.equal((await orders.cancel({ id: boleto.id })).status, "canceled");
});

test("each error has its type", async (t) => {
  const { api, control, order, byCard } = await openShop(t);
  const create = (idempotencyKey, more) =>
    api(sdk.Payment).create({ body: { ...pix, ...more }, requestOptions: { idempotencyKey, maxRetries: 0 } });
  const after = (fault, key) => control("/faults", fault).then(() => create(key));
  const stranger = new sdk.Payment(new sdk.MercadoPagoConfig({ accessToken: "TEST-stranger" }));

  assert.equal((await create("used")).id, (await create("used")).id);
  await assert.rejects(create("new", { transaction_amount: 0 }), (error) => error.causes[0].code === 4037);
  await assert.rejects(create("new", { application_fee: 1 }), sdk.MPBadRequestError);
  await assert.rejects(stranger.get({ id: 1 }), sdk.MPAuthenticationError);
  await assert.rejects(order(await byCard("OTHE")), sdk.MPPaymentError);
  await assert.rejects(api(sdk.Payment).get({ id: 1 }), sdk.MPNotFoundError);
  await assert.rejects(create("used", { transaction_amount: 1 }), sdk.MPIdempotencyError);
  await assert.rejects(after({ kind: "crash" }, "crashed"), sdk.MPConnectionError);
  await assert.rejects(create("crashed"), sdk.MPResourceLockedError);
  await assert.rejects(after({ kind: "reject", status: 429 }, "new"), { name: "MPRateLimitError", retryAfter: 1 });
  await assert.rejects(after({ kind: "reject" }, "new"), sdk.MPServerError);
});

test("its own resend after a lost answer pays once, and a cut body resolves with no id", async (t) => {
  const { api, control } = await openShop(t);
  await control("/faults", { kind: "drop_response" });
  const { id } = await api(sdk.Payment).create({ body: pix, requestOptions: { initialDelay: 1 } });
  assert.deepEqual((await api(sdk.Payment).search()).results.map((payment) => payment.id), [id]);

  await control("/faults", { kind: "truncate_response" });
  assert.equal((await api(sdk.Payment).create({ body: pix })).id, undefined);
});

test("its validator accepts our notifications", async (t) => {
  const { token, pay, order, byCard, advance, deliveries, webhookSecret } = await openShop(t);
  const ids = [String((await pay(await token())).id), (await order(await byCard())).id];
  await advance();

  const signed = deliveries.map(({ url, headers }) => ({
    dataId: url.searchParams.get("data.id"),
    xSignature: headers["x-signature"],
    xRequestId: headers["x-request-id"],
    toleranceSeconds: 300,
  }));
  assert.deepEqual(signed.map(({ dataId }) => dataId).sort(), ids);
  for (const each of signed) {
    sdk.WebhookSignatureValidator.validate({ ...each, secret: webhookSecret });
    const forged = () => sdk.WebhookSignatureValidator.validate({ ...each, secret: "another" });
    assert.throws(forged, sdk.InvalidWebhookSignatureError);
  }
});
