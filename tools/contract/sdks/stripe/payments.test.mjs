import assert from "node:assert/strict";
import { test } from "node:test";

import { client, openShop } from "./shop.mjs";

const PAYMENT = { amount: 2000, currency: "usd", payment_method: "pm_card_visa", confirm: true };
const ids = (list) => list.map(({ id }) => id);

test("a card pays in steps", async (t) => {
  const { stripe } = await openShop(t);
  const card = { number: "378282246310005", exp_month: 12, exp_year: 2060, cvc: "1234" };
  const method = await stripe.paymentMethods.create({ type: "card", card });
  const { id } = await stripe.paymentIntents.create({ amount: 1000, currency: "gbp", description: "Tea" });
  const updated = await stripe.paymentIntents.update(id, { payment_method: method.id, description: "" });
  assert.deepEqual([updated.status, updated.description], ["requires_confirmation", null]);
  await stripe.paymentIntents.confirm(id);
  const { status, latest_charge } = await stripe.paymentIntents.retrieve(id);
  const charge = await stripe.charges.retrieve(latest_charge);
  assert.deepEqual([status, charge.currency, charge.payment_method_details.card.brand], ["succeeded", "gbp", "amex"]);
});

test("a decline throws, and another card pays the same intent", async (t) => {
  const { stripe } = await openShop(t);
  const declined = { ...PAYMENT, payment_method: "pm_card_visa_chargeDeclinedLostCard" };
  const error = await stripe.paymentIntents.create(declined).catch((error) => error);
  assert.deepEqual([error.type, error.code, error.decline_code], ["StripeCardError", "card_declined", "lost_card"]);
  const intent = await stripe.paymentIntents.confirm(error.payment_intent.id, { payment_method: "pm_card_visa" });
  const charges = await stripe.charges.list({ payment_intent: intent.id });
  assert.deepEqual(ids(charges.data), [intent.latest_charge, error.charge]);
});

test("3DS waits for the buyer", async (t) => {
  const { stripe, control } = await openShop(t);
  const intent = await stripe.paymentIntents.create({ ...PAYMENT, payment_method: "pm_card_threeDSecure2Required" });
  assert.equal(intent.status, "requires_action");
  await control(`/operations/${intent.id}/settle`, { outcome: "succeeded" });
  assert.equal((await stripe.paymentIntents.retrieve(intent.id)).status, "succeeded");
});

for (const [data, code] of [
  [{ type: "pix" }, (action) => action.pix_display_qr_code.data],
  [{ type: "boleto", boleto: { tax_id: "123.456.789-09" } }, (action) => action.boleto_display_details.number],
]) {
  test(`a ${data.type} is paid by its code`, async (t) => {
    const { stripe, control, advance } = await openShop(t);
    const payment = { amount: 5990, currency: "brl", payment_method_data: data, confirm: true };
    const { id, next_action } = await stripe.paymentIntents.create(payment);
    await control("/pay", { code: code(next_action) });
    await advance(7 * 86_400);
    assert.equal((await stripe.paymentIntents.retrieve(id)).amount_received, 5990);
  });
}

test("an authorization is captured in part and refunded, or canceled", async (t) => {
  const { stripe } = await openShop(t);
  const authorize = () => stripe.paymentIntents.create({ ...PAYMENT, capture_method: "manual" });
  const paid = await stripe.paymentIntents.capture((await authorize()).id, { amount_to_capture: 1200 });
  assert.equal(paid.amount_received, 1200);
  const first = await stripe.refunds.create({ payment_intent: paid.id, amount: 200 });
  const rest = await stripe.rawRequest("POST", `/v1/charges/${paid.latest_charge}/refunds`, {});
  assert.equal((await stripe.refunds.retrieve(rest.id)).amount, 1000);
  assert.deepEqual(ids((await stripe.refunds.list({ charge: paid.latest_charge })).data), [rest.id, first.id]);
  assert.equal((await stripe.paymentIntents.cancel((await authorize()).id)).status, "canceled");
});

test("a customer keeps a card", async (t) => {
  const { stripe } = await openShop(t);
  const { id } = await stripe.customers.create({ email: "a@example.com" });
  const method = await stripe.paymentMethods.attach("pm_card_discover", { customer: id });
  await stripe.customers.update(id, { invoice_settings: { default_payment_method: method.id } });
  const customer = await stripe.customers.retrieve(id, { expand: ["invoice_settings.default_payment_method"] });
  assert.equal(customer.invoice_settings.default_payment_method.card.brand, "discover");
  assert.deepEqual(ids((await stripe.paymentMethods.list({ customer: id })).data), [method.id]);
  assert.deepEqual(ids((await stripe.customers.listPaymentMethods(id)).data), [method.id]);
  await stripe.paymentMethods.detach(method.id);
  assert.equal((await stripe.paymentMethods.retrieve(method.id)).customer, null);
  assert.deepEqual(ids((await stripe.customers.list()).data), [id]);
  assert.equal((await stripe.customers.del(id)).deleted, true);
});

test("a list pages by itself", async (t) => {
  const { stripe } = await openShop(t);
  const made = [];
  for (let count = 0; count < 5; count++) made.unshift(await stripe.paymentIntents.create(PAYMENT));
  assert.deepEqual(ids(await stripe.paymentIntents.list({ limit: 2 }).autoPagingToArray({ limit: 100 })), ids(made));
});

test("each error has its own class", async (t) => {
  const { stripe, control } = await openShop(t);
  const pay = (change) => stripe.paymentIntents.create({ ...PAYMENT, ...change }, { idempotencyKey: "k" });
  await assert.rejects(pay({ colour: "red" }), { type: "StripeInvalidRequestError", param: "colour" });
  await assert.rejects(stripe.charges.retrieve("ch_1"), { statusCode: 404, code: "resource_missing" });
  await assert.rejects(client("sk_test_nobody").customers.list(), { type: "StripeAuthenticationError" });
  for (const [fault, type] of [
    [{ kind: "reject", status: 429 }, "StripeRateLimitError"],
    [{ kind: "reject", status: 503 }, "StripeAPIError"],
  ]) {
    await control("/faults", fault);
    await assert.rejects(pay(), { type });
  }
  await pay();
  await assert.rejects(pay({ amount: 2001 }), { type: "StripeIdempotencyError" });
});

test("the SDK's own retries pay once, and let the process exit", async (t) => {
  const { apiKey, control } = await openShop(t);
  const stripe = client(apiKey, 2);
  await control("/faults", { kind: "reject", status: 503 });
  await control("/faults", { kind: "drop_response" });
  const intent = await stripe.paymentIntents.create(PAYMENT);
  assert.equal(intent.lastResponse.headers["idempotent-replayed"], "true");
  assert.deepEqual(ids((await stripe.paymentIntents.list()).data), [intent.id]);
});

test("the SDK's verifier accepts our events and no other", async (t) => {
  const { stripe, deliveries, webhookSecret, advance } = await openShop(t);
  await advance(31 * 86_400);
  const intent = await stripe.paymentIntents.create(PAYMENT);
  await advance();
  const events = deliveries.map(({ body, headers }) => {
    const signature = headers["stripe-signature"];
    const forged = () => stripe.webhooks.constructEvent(`${body} `, signature, webhookSecret);
    assert.throws(forged, { type: "StripeSignatureVerificationError" });
    return stripe.webhooks.constructEvent(body, signature, webhookSecret);
  });
  assert.equal(events.find(({ type }) => type === "payment_intent.succeeded").data.object.id, intent.id);
});
