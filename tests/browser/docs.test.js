// Every example of every document, sent by the page's own "Try it out" as the page offers it.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { ADMIN_TOKEN, BUYER, CARDS, card, charge, shop, start } from "./harness.js";

const umavez = await start();
const receiver = await shop();
after(() => Promise.all([umavez.stop(), receiver.stop()]));

const AMOUNT = 14990;
const PAYER = { email: "cliente@example.com" };
/** Where an example needs an id, it has one of these. */
const PLACEHOLDER = /\b(?:[a-z]+_)?0{8}[-048]{24,28}\b/;

const idOf = async (made) => (await made).id;
const transaction = async (account, more) => {
  const made = await account.create("/v1/charges", charge({ method: "credit_card", card: card(CARDS.approved), ...more }));
  return made.transactions[0].uuid;
};
const cardToken = (account) =>
  idOf(account.create("/api/v1/card-tokens", { number: CARDS.approved, holderName: BUYER.name, expMonth: 12, expYear: 2060, cvv: "123" }));
const intent = (account, more) => idOf(account.create("/api/v1/paymentintents", { amount: AMOUNT, customer: BUYER, ...more }));
const paidIntent = async (account) => intent(account, { paymentMethod: "CreditCard", cardToken: await cardToken(account) });
const pix = async (account) => (await account.create("/pix/v1/transactions", { amount: 25.5, payer: BUYER })).data;

const stripeIntent = (account, more = "") => account.stripe("/payment_intents", `amount=${AMOUNT}&currency=usd&payment_method=pm_card_visa${more}`);
const stripePayment = (account) => stripeIntent(account, "&confirm=true");
const stripeRefund = async (account) => account.stripe("/refunds", `payment_intent=${await idOf(stripePayment(account))}&amount=100`);
const stripeCustomer = (account) => idOf(account.stripe("/customers", "payment_method=pm_card_visa"));

const singleUseToken = (account) =>
  idOf(account.create("/mercadopago/v1/card_tokens", { card_number: CARDS.approved, expiration_month: 12, expiration_year: 2060, security_code: "123" }));
async function mercadoPago(account, path, body) {
  const headers = { Authorization: `Bearer ${account.apiKey}`, "Content-Type": "application/json", "X-Idempotency-Key": crypto.randomUUID() };
  const response = await fetch(`${umavez.url}/mercadopago/v1${path}`, { method: "POST", headers, body: JSON.stringify(body) });
  assert.equal(response.status, 201, path);
  return response.json();
}
const payment = async (account, capture = true) =>
  idOf(mercadoPago(account, "/payments", { transaction_amount: 149.9, token: await singleUseToken(account), installments: 1, payer: PAYER, capture }));
async function order(account, more) {
  const payment_method = { id: "visa", type: "credit_card", token: await singleUseToken(account), installments: 1 };
  const transactions = { payments: [{ amount: "149.90", payment_method }] };
  return idOf(mercadoPago(account, "/orders", { type: "online", total_amount: "149.90", payer: PAYER, transactions, ...more }));
}
async function refundedPayment(account) {
  const id = await payment(account);
  return [id, await idOf(mercadoPago(account, `/payments/${id}/refunds`, { amount: 1 }))];
}

/** For each document, the first pattern that fits a path makes the ids that it takes. */
const PATH_IDS = {
  charges: [
    [/^.charges/, async (account) => (await account.create("/v1/charges", { amount: AMOUNT, customer: BUYER })).uuid],
    [/pay$/, (account) => transaction(account, { capture: false })],
    [/^.transactions/, transaction],
  ],
  intents: [
    [/^.card-tokens/, cardToken],
    [/cancel$/, (account) => intent(account, { paymentMethod: "Pix" })],
    [/^.paymentintents/, paidIntent],
    [/^.refund-requests/, async (account) => idOf(account.create(`/api/v1/paymentintents/${await paidIntent(account)}/refund-requests`, { amount: 100 }))],
    [/^.withdrawals/, (account) => idOf(account.create("/api/v1/withdrawals", { amount: 100, pixKey: PAYER.email }))],
  ],
  pix: [[/^.transactions/, (account) => idOf(pix(account))]],
  stripe: [
    [/capture$/, (account) => idOf(stripeIntent(account, "&confirm=true&capture_method=manual"))],
    [/^.v1.payment_intents/, (account) => idOf(stripeIntent(account))],
    [/^.v1.charges/, async (account) => (await stripeRefund(account)).charge],
    [/^.v1.refunds/, (account) => idOf(stripeRefund(account))],
    [/^.v1.customers/, stripeCustomer],
    [/attach$/, (account) => idOf(account.stripe("/payment_methods", "type=card&card[token]=tok_visa"))],
    [/^.v1.payment_methods/, async (account) => idOf(account.stripe("/payment_methods/pm_card_visa/attach", `customer=${await stripeCustomer(account)}`))],
  ],
  mercadopago: [
    [/^.v1.card_tokens/, singleUseToken],
    [/refunds/, refundedPayment],
    [/^.v1.payments/, (account) => payment(account, false)],
    [/process$|cancel$/, (account) => order(account, { processing_mode: "manual" })],
    [/capture$/, (account) => order(account, { capture_mode: "manual" })],
    [/^.v1.orders/, order],
  ],
  sandbox: [
    [/^.accounts/, async () => (await umavez.newAccount()).home.split("/").pop()],
    [/^.events/, async (account) => (await paidIntent(account), (await account.get("/sandbox/v1/events")).data[0].id)],
    [/^.faults/, (account) => idOf(account.control("/faults", { kind: "hold", path: "/v1/charges" }))],
    [/^.operations/, (account) => idOf(pix(account))],
  ],
};

/** What takes the place of an example's placeholder. */
const BODY_IDS = {
  intents: cardToken,
  stripe: (account, placeholder) => (placeholder.startsWith("cus_") ? stripeCustomer(account) : idOf(stripePayment(account))),
  mercadopago: singleUseToken,
};

/** Lists come after all that fills them, and a reset comes last. */
const turn = ({ method, path }) => (path.endsWith("/reset") ? 2 : Number(method === "get" && !path.includes("{")));

async function open(page, name, key) {
  await page.goto(`${umavez.url}/docs/?urls.primaryName=${name}`);
  await page.locator(`.info a[href="/console"]`).waitFor();
  await page.evaluate(([key, token]) => (globalThis.ui.preauthorizeApiKey("apiKey", key), globalThis.ui.preauthorizeApiKey("adminToken", token)), [key, ADMIN_TOKEN]);
}

/** Executes one example, and resolves to what is wrong with its answer, if anything. */
async function tryOut(page, account, name, { method, path }, example) {
  const block = page.locator(`.opblock-${method}:has([data-path="${path}"])`);
  await block.locator(".opblock-summary-control").click();
  await block.locator(".try-out__btn").click();
  if (example) await block.locator(".opblock-section-request-body .examples-select select").selectOption(example);

  const parameters = [...path.matchAll(/{(\w+)}/g)].map(([, parameter]) => parameter);
  const ids = parameters.length ? [await PATH_IDS[name].find(([pattern]) => pattern.test(path))[1](account)].flat() : [];
  for (const [index, parameter] of parameters.entries()) {
    await block.locator(`tr[data-param-name="${parameter}"] input`).fill(String(ids[index]));
  }
  for (const body of await block.locator("textarea.body-param__text").all()) {
    const offered = await body.inputValue();
    const [placeholder] = PLACEHOLDER.exec(offered) ?? [];
    if (placeholder) await body.fill(offered.replace(placeholder, await BODY_IDS[name](account, placeholder)));
    // Only a code that this account issued can be paid, so this one route has no example.
    if (name === "sandbox" && path === "/pay") await body.fill(JSON.stringify({ code: (await pix(account)).pix.copyPaste }));
  }

  const answered = page.waitForResponse((response) => response.request().resourceType() === "fetch");
  await block.locator("button.execute").click();
  const response = await answered.catch(async () => assert.fail(`${method} ${path} was not sent:\n${await block.innerText()}`));
  const text = response.status() === 204 ? "{}" : await response.text();
  await block.locator(".opblock-summary-control").click();
  const json = JSON.parse(text);
  const items = [json, json.data, json.results, json.data?.items].find(Array.isArray);
  const problem = !response.ok() ? `${response.status()} ${text}` : items?.length === 0 && "an empty list";
  return problem && `${method} ${response.url()} ${response.request().postData() ?? ""}: ${problem}`;
}

const profiles = await (await fetch(`${umavez.url}/profiles.json`)).json();

for (const name of [...profiles.map((profile) => profile.name), "sandbox"]) {
  test(`/docs executes every example of ${name} as it is offered`, async (t) => {
    const [page, account] = await Promise.all([umavez.newPage(t), umavez.newAccount({ webhookUrl: receiver.url })]);
    const { paths } = await (await fetch(`${umavez.url}/openapi/${name}.json`)).json();
    const operations = Object.entries(paths).flatMap(([path, methods]) => Object.entries(methods).map(([method, rest]) => ({ method, path, ...rest })));
    const problems = [];
    await open(page, name, account.apiKey);
    for (const operation of operations.toSorted((one, other) => turn(one) - turn(other))) {
      const examples = Object.keys(Object.values(operation.requestBody?.content ?? {})[0]?.examples ?? {});
      for (const [index, example] of (examples.length ? examples : [null]).entries()) {
        // Each visit offers a new idempotency key.
        if (index > 0) await open(page, name, account.apiKey);
        problems.push(await tryOut(page, account, name, operation, example));
        // An armed fault would hit the requests that later examples need.
        if (operation.path === "/faults" && operation.method === "post") await account.control("/account/reset");
      }
    }
    assert.ok(problems.length >= operations.length && operations.length > 0);
    assert.deepEqual(problems.filter(Boolean), []);
  });
}
