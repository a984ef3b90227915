// Saves a picture of every page in light, dark and a phone's width, and the one that the README shows.
//
//   tools/browser-tests.sh --screenshots DIRECTORY
import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { ADMIN_TOKEN, BUYER, CARDS, card, charge, client, shop, start } from "./harness.js";

const LOOKS = {
  light: { viewport: { width: 1200, height: 912 } },
  dark: { viewport: { width: 1200, height: 760 }, colorScheme: "dark" },
  phone: { viewport: { width: 375, height: 700 }, isMobile: true },
};

const directory = process.argv[2];
const [umavez, merchant] = await Promise.all([start(), shop()]);
try {
  const pages = await stage(client(umavez.url, "sk_test_demo"));
  Object.assign(pages, await stageTrouble(await umavez.newAccount({ name: "trouble" })), { report: await writeReport() });
  for (const [look, options] of Object.entries(LOOKS)) {
    const page = await umavez.newPage(null, options);
    const save = (name, fullPage = true) => page.screenshot({ path: join(directory, `${name}-${look}.png`), fullPage });
    await page.goto(`${umavez.url}/console`);
    await save("sign-in");
    await page.goto(umavez.link);
    const home = page.url();
    await save("readme", false);
    for (const [name, address] of Object.entries(pages)) {
      await page.goto(/^(http|file)/.test(address) ? address : home + address);
      if (name === "mismatch") {
        await page.locator("summary", { hasText: "mismatch" }).click();
        await page.locator("mark").first().waitFor();
      }
      if (name === "payer-mistake") {
        for (const field of await page.locator("input").all()) await field.fill("3");
        await page.getByRole("button", { name: "Pagar" }).click();
        await page.getByRole("alert").waitFor();
      }
      await save(name);
    }
    await page.context().close();
  }
} finally {
  merchant.stop();
  await umavez.stop();
}

async function stage(api) {
  await api.send("PATCH", "/sandbox/v1/account", { webhookUrl: `${merchant.url}/webhooks` });
  const pay = async (payment, more) => (await api.create("/v1/charges", charge(payment, more))).transactions[0];
  const challenge = await pay({ method: "credit_card", card: card(CARDS.challenged) }, { reference: "order-1001" });
  const form = await pay({ method: "smart_form", installments: 3 }, { description: "Tênis de corrida, tamanho 41" });
  const boleto = await pay({ method: "boleto" }, { reference: "order-1003" });
  await pay({ method: "credit_card", card: card(CARDS.declined) }, { webhook_url: `${merchant.url}/down` });
  await api.create("/api/v1/withdrawals", { amount: 250000, pixKey: "fornecedor@example.com" });
  await api.get("/api/v1/balance");
  const pix = (await api.pix("order-1004-t1")).body.data;
  await api.pix("order-1004-t1", { amount: 1250, payer: { ...BUYER, email: "cliente@example.com" } });
  const mismatch = (await api.get("/sandbox/v1/requests")).data[0];

  const token = await api.create("/api/v1/card-tokens", {
    number: CARDS.approved, holderName: "CLIENTE TESTE", expMonth: 12, expYear: 2060, cvv: "123",
  });
  const answered = await pay({ method: "credit_card", card: card(CARDS.challenged), return_url: merchant.url });
  await fetch(answered.three_ds.challenge_url, { method: "POST", body: "outcome=pass", redirect: "manual" });

  await api.control("/faults", { kind: "drop_response" });
  await api.pix("order-1005-t1", { amount: 89.9 });
  const retried = (await api.pix("order-1005-t1", { amount: 89.9 })).body.data;
  await api.control(`/operations/${retried.id}/settle`, { outcome: "succeeded" });

  const intent = { amount: 14990, paymentMethod: "CreditCard", cardToken: token.id, customer: BUYER, reference: "order-1006" };
  await api.control("/faults", { kind: "drop_response" });
  await api.control("/faults", { kind: "webhook_drop" });
  await api.send("POST", "/api/v1/paymentintents", intent, "order-1006-try-1");
  await api.create("/api/v1/paymentintents", intent, "order-1006-try-2");
  await api.control("/clock/advance", { seconds: 1 });
  await api.control("/faults", { kind: "hold", path: "/pix/v1/transfers", times: 2 });
  const events = (await api.get("/sandbox/v1/events")).data;

  const reader = await umavez.newPage(null);
  await reader.goto(umavez.link);
  const home = reader.url();
  const payerPage = async (id) => {
    await reader.goto(`${home}/operations/${id}`);
    return umavez.url + (await reader.getByText("Payer's page").first().getAttribute("href"));
  };
  const payerPages = { "payer-pix": await payerPage(pix.id), "payer-boleto": await payerPage(boleto.uuid) };
  await reader.context().close();

  return {
    timeline: "",
    empty: (await umavez.newAccount({ name: "checkout tests" })).home,
    mismatch: "?q=order-1004",
    request: `/requests/${mismatch.id}`,
    operation: `/operations/${retried.id}`,
    webhook: `/webhooks/${events.find((event) => event.url.endsWith("/down")).id}`,
    ...Object.fromEntries(
      ["operations", "ledger", "webhooks", "faults", "clock", "verdict", "settings"].map((name) => [name, `/${name}`]),
    ),
    accounts: `${umavez.url}/console`,
    missing: `/operations/${randomUUID()}`,
    ...payerPages,
    "payer-challenge": challenge.three_ds.challenge_url,
    "payer-form": form.smart_form.url,
    "payer-mistake": form.smart_form.url,
    "payer-missing": `${umavez.url}/payer/wrong`,
    "payer-paid": answered.three_ds.challenge_url,
  };
}

/** Polls, waits, a doubled refund, and the profiles that have ids and currencies of their own. */
async function stageTrouble(api) {
  const held = await api.stripe("/payment_intents", "amount=20000&currency=usd&confirm=true&capture_method=manual&payment_method=pm_card_visa");
  await api.stripe(`/payment_intents/${held.id}/capture`, "amount_to_capture=15000");
  await api.stripe("/payment_intents", "amount=4200&currency=eur&confirm=true&payment_method=pm_card_threeDSecure2Required");
  const payment = { transaction_amount: 59.9, payment_method_id: "pix", payer: { email: "cliente@example.com" }, external_reference: "order-2001" };
  const headers = { Authorization: `Bearer ${api.apiKey}`, "Content-Type": "application/json", "X-Idempotency-Key": "order-2001-t1" };
  await fetch(`${umavez.url}/mercadopago/v1/payments`, { method: "POST", headers, body: JSON.stringify(payment) });

  const { id } = await api.create("/api/v1/paymentintents", { amount: 14990, paymentMethod: "Pix", customer: BUYER, reference: "order-2002" });
  const [{ payerUrl }] = (await api.get("/sandbox/v1/operations?reference=order-2002")).data;
  for (let poll = 0; poll < 14; poll++) await api.get(`/api/v1/paymentintents/${id}`);
  await api.control(`/operations/${id}/settle`, { outcome: "succeeded" });
  await api.control("/faults", { kind: "drop_response" });
  for (const idempotencyKey of ["refund-1", "refund-2"]) {
    await api.send("POST", `/api/v1/paymentintents/${id}/refund-requests`, { amount: 2000, idempotencyKey });
  }
  await api.control("/clock/advance", { seconds: 1 });
  await api.control("/faults", { kind: "hold", ms: 1 });
  await api.create("/v1/charges", charge({ method: "credit_card", card: card("5200828282828210") }, { reference: "order-2003" }));
  const [withCard] = (await api.get("/sandbox/v1/requests")).data;
  const hold = await api.control("/faults", { kind: "hold", ms: 600000 });
  api.pix("order-2004-t1");
  await api.get(`/sandbox/v1/faults/${hold.id}?wait=30`);

  const pages = { timeline: "", operations: "/operations", ledger: "/ledger", webhooks: "/webhooks", faults: "/faults", request: `/requests/${withCard.id}` };
  return {
    ...Object.fromEntries(Object.entries(pages).map(([name, path]) => [`trouble-${name}`, api.home + path])),
    "payer-refunded": payerUrl,
  };
}

/** Checks a client that takes a new key for each of its two tries. */
async function writeReport() {
  const file = join(directory, "report.html");
  const pay = `curl -sf -m 2 "$UMAVEZ_BASE_URL/transactions" -H "Authorization: Bearer $UMAVEZ_API_KEY" -H "Idempotency-Key: $UMAVEZ_ORDER_ID-t$try" \
    --json '{"amount": 59.9, "payer": ${JSON.stringify(BUYER)}}'`;
  const scenarios = "response_lost,rate_limited,declined,reload,proxy_403@POST:/pix/v1/transactions+response_lost@POST:/pix/v1/transactions";
  const options = ["--scenario", scenarios, "--url", umavez.url, "--admin-token", ADMIN_TOKEN, "--profile", "pix", "--html", file];
  const check = spawn("umavez", ["check", ...options, "--", "sh", "-c", `for try in 1 2; do ${pay} && exit; done`], { cwd: directory, stdio: "ignore" });
  await once(check, "exit");
  return pathToFileURL(file).href;
}
