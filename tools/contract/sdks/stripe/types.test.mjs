// Writes our objects out as TypeScript literals of the SDK's own types, and compiles them. A field
// that is missing, unknown or of another type is an error.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

import ts from "typescript";

import { openShop } from "./shop.mjs";

/** Recorded live answers have these, though the types leave them out. */
const UNTYPED = { charge: ["destination", "dispute", "order"], list: ["total_count"] };
const ADDRESS = { line1: "Rua Um, 1", city: "Recife", country: "BR" };

function literal(object) {
  const typed = function (name, value) {
    return UNTYPED[this.object]?.includes(name) ? undefined : value;
  };
  return JSON.stringify(object, typed, 1);
}

function compile(declarations) {
  const file = fileURLToPath(new URL("objects.mts", import.meta.url));
  const lines = declarations.map(([type, object], index) => `const o${index}: Stripe.${type} = ${literal(object)};`);
  const source = ['import type Stripe from "stripe";', ...lines].join("\n");
  const options = { strict: true, skipLibCheck: true, noEmit: true, module: ts.ModuleKind.NodeNext, types: [] };
  const host = ts.createCompilerHost(options);
  host.readFile = (name) => (name === file ? source : ts.sys.readFile(name));
  const program = ts.createProgram([file], options, host);
  const problems = program.getSemanticDiagnostics(program.getSourceFile(file));
  return problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n").slice(-400));
}

/** Takes intents to every status by every method, and gives each object as it is listed or sent. */
async function everyObject({ stripe, control, advance, deliveries }) {
  const shipping = { name: "Ana", address: ADDRESS };
  const customer = await stripe.customers.create({ email: "a@example.com", address: ADDRESS, shipping });
  const saved = await stripe.paymentMethods.attach("pm_card_visa", { customer: customer.id });
  const intent = (more) =>
    stripe.paymentIntents
      .create({ amount: 5990, currency: "brl", confirm: true, shipping, metadata: { a: "b" }, ...more })
      .catch((error) => error.payment_intent ?? Promise.reject(error));

  await intent({ confirm: false });
  await intent({ confirm: false, payment_method: "pm_card_amex" });
  await intent({ payment_method: "pm_card_chargeDeclinedIncorrectCvc" });
  const paid = await intent({ payment_method: saved.id, customer: customer.id });
  await stripe.refunds.create({ payment_intent: paid.id, amount: 100, reason: "duplicate" });
  const held = { payment_method: "pm_card_visa", capture_method: "manual" };
  await intent(held);
  await stripe.paymentIntents.capture((await intent(held)).id, { amount_to_capture: 100 });
  await stripe.paymentIntents.cancel((await intent(held)).id);
  for (const method of [
    { payment_method: "pm_card_authenticationRequired" },
    { payment_method: "pm_card_authenticationRequired", return_url: "http://127.0.0.1/back" },
    { payment_method_data: { type: "pix" } },
    { payment_method_data: { type: "boleto", boleto: { tax_id: "12345678909" } } },
  ]) {
    await intent(method);
    for (const outcome of ["succeeded", "failed"]) {
      await control(`/operations/${(await intent(method)).id}/settle`, { outcome });
    }
  }

  const list = async (type, resource, expand) => {
    const pages = [await resource.list({ limit: 100 }), await resource.list({ limit: 100, expand })];
    return pages.map((page) => [`ApiList<Stripe.${type}>`, page]);
  };
  const lists = [
    await list("PaymentIntent", stripe.paymentIntents, ["data.customer", "data.payment_method", "data.latest_charge"]),
    await list("Charge", stripe.charges, ["data.refunds", "data.balance_transaction", "data.payment_intent"]),
    await list("Refund", stripe.refunds, ["data.charge", "data.balance_transaction"]),
    await list("Customer", stripe.customers, ["data.tax", "data.invoice_credit_balance"]),
  ];
  await advance(30 * 86_400);
  return [
    ...lists.flat(),
    ...deliveries.map(({ body }) => ["Event", JSON.parse(body)]),
    ["PaymentMethod", saved],
    ["Balance", await stripe.balance.retrieve()],
    ["DeletedCustomer", await stripe.customers.del(customer.id)],
  ];
}

test("every object has the type that the SDK declares", async (t) => {
  const objects = await everyObject(await openShop(t));
  assert.ok(objects.length > 50);
  const [, method] = objects.find(([type]) => type === "PaymentMethod");
  // The one wrong object shows that the compiler really looks.
  const problems = compile([...objects, ["PaymentMethod", { ...method, created: "today" }]]);
  assert.deepEqual(problems, ["Type 'string' is not assignable to type 'number'."]);
});
