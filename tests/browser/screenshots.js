// Saves a picture of every page in light, dark and a phone's width, and the one that the README shows.
//
//   tools/browser-tests.sh --screenshots DIRECTORY
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { BUYER, CARDS, card, charge, client, shop, start } from "./harness.js";

const LOOKS = {
  light: { viewport: { width: 1200, height: 890 } },
  dark: { viewport: { width: 1200, height: 760 }, colorScheme: "dark" },
  phone: { viewport: { width: 375, height: 700 }, isMobile: true },
};

const directory = process.argv[2];
const [umavez, merchant] = await Promise.all([start(), shop()]);
try {
  const pages = await stage(client(umavez.url, "sk_test_demo"));
  for (const [look, options] of Object.entries(LOOKS)) {
    const page = await umavez.newPage(null, options);
    const save = (name, fullPage = true) => page.screenshot({ path: join(directory, `${name}-${look}.png`), fullPage });
    await page.goto(`${umavez.url}/console`);
    await save("sign-in");
    await page.goto(umavez.link);
    const home = page.url();
    await save("readme", false);
    for (const [name, address] of Object.entries(pages)) {
      await page.goto(address.startsWith("http") ? address : home + address);
      if (name === "mismatch") {
        await page.locator("summary", { hasText: "mismatch" }).click();
        await page.locator("mark").first().waitFor();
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
    "payer-paid": answered.three_ds.challenge_url,
  };
}
