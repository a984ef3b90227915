import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { randomUUID } from "node:crypto";
import { after, test } from "node:test";
import { promisify } from "node:util";
import { ADMIN_TOKEN, BUYER, CARDS, button, card, charge, shop, start } from "./harness.js";

const umavez = await start();
after(umavez.stop);

const section = (page, name) => page.getByRole("navigation", { name: "Sections" }).getByRole("link", { name });
const shell = (command, env) => promisify(execFile)("sh", ["-c", command], { env: { PATH: process.env.PATH, ...env } });

async function copied(page, name) {
  await button(page, name).click();
  await page.getByRole("status").getByText("Copied.").waitFor();
  return page.evaluate("navigator.clipboard.readText()");
}

test("the printed link opens the demo account, whose first steps work as they say", async (t) => {
  const page = await umavez.newPage(t);
  await page.goto(umavez.link);
  await button(page, "Arm a lost response").click();
  await page.getByText("Armed:").waitFor();
  const command = await copied(page, "Copy");

  await assert.rejects(shell(command), /Empty reply/);
  await page.getByText("got no answer").first().waitFor();
  await page.getByText("Make the classic mistake").waitFor();
  assert.match((await shell(command)).stdout, /"idempotent":true/);
  await shell(command.replace("order-1001-t1", "order-1001-t2"));

  await page.locator(".purchase.doubled").waitFor();
});

test("a wrong key is refused, and signing out closes the account", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await button(page, "Sign out").click();
  await page.goto(`${account.home}/ledger`);
  await page.getByLabel("API key or admin token").fill("sk_test_wrong");
  await button(page, "Sign in").click();
  await page.getByRole("alert").getByText("neither").waitFor();

  await page.getByLabel("API key or admin token").fill(` ${account.apiKey} `);
  await button(page, "Sign in").click();
  await page.waitForURL(`${account.home}/ledger`);
});

test("a lost response is armed, and the retry arrives live without disturbing the reader", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await section(page, "Faults").click();
  await page.getByLabel("Kind").selectOption("drop_response");
  await button(page, "Arm").click();
  await page.getByText("fired 0 of 1").waitFor();
  await section(page, "Timeline").click();
  await page.getByText("No requests yet").waitFor();

  assert.equal(await account.pix("order-7-t1"), null);
  const lost = page.locator("summary", { hasText: "drop_response" });
  await lost.getByText("got no answer").waitFor();
  await page.getByText("Outcome never learnt").waitFor();
  await lost.click();
  await button(page, "Copy as curl").waitFor();
  await page.keyboard.press("/");
  await page.keyboard.type("half a sea");

  assert.equal((await account.pix("order-7-t1")).status, 200);
  await page.locator("summary", { hasText: "replayed" }).getByText("200").waitFor();
  assert.equal(await page.locator(".purchase").count(), 1);
  assert.equal(await page.locator(".findings").count(), 0);
  assert.ok(await button(page, "Copy as curl").isVisible());
  await page.keyboard.type("rch");
  assert.equal(await page.getByRole("searchbox").inputValue(), "half a search");
});

test("a paused page asks for nothing until it is resumed", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.reload();
  await page.evaluate("{ const real = fetch; window.asked = 0; window.fetch = (...call) => (asked++, real(...call)); }");
  await button(page, "Live").click();
  await account.pix("order-12-t1");
  await page.clock.runFor(5000);
  assert.equal(await page.evaluate("asked"), 0);

  await button(page, "Paused").click();
  await page.clock.resume();
  await page.locator(".purchase").waitFor();
});

test("a new key after a lost response is flagged as a double payment, and fails the verdict", async (t) => {
  const { account, page } = await umavez.signIn(t);
  const purchase = charge({ method: "credit_card", card: card(CARDS.approved) });
  await account.control("/faults", { kind: "drop_response" });
  await account.send("POST", "/v1/charges", purchase, randomUUID());
  await account.create("/v1/charges", purchase);

  const doubled = page.locator(".purchase.doubled");
  await doubled.locator(".stamp").getByText("Double payment").waitFor();
  assert.equal(await doubled.getByText("+R$ 148,40").count(), 2);
  await section(page, "Verdict").click();
  await page.locator("#result").getByText("Fail", { exact: true }).waitFor();
  await page.getByRole("link", { name: "Show in the timeline" }).first().click();
  await doubled.waitFor();
});

test("a mismatch opens by keyboard and marks what changed, and its curl repeats it", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await account.pix("order-8-t1");
  await account.pix("order-8-t1", { payer: { ...BUYER, name: "Joana D'Arc $(date)" } });

  await page.locator("summary", { hasText: "mismatch" }).press("Enter");
  await page.locator("mark").first().waitFor();
  assert.deepEqual(await page.locator("mark").allTextContents(), [
    `"name": "Cliente Teste"`,
    `"name": "Joana D'Arc $(date)"`,
  ]);
  await shell(await copied(page, "Copy as curl"), { UMAVEZ_API_KEY: account.apiKey });
  const [repeat, original] = (await account.get("/sandbox/v1/requests")).data;
  assert.deepEqual([repeat.decision, repeat.request], ["mismatch", original.request]);
});

test("a held request is released, its Pix paid and its webhook sent again", async (t) => {
  const merchant = await shop();
  t.after(merchant.stop);
  const { account, page } = await umavez.signIn(t, { webhookUrl: merchant.url });
  await account.control("/faults", { kind: "hold", ms: 600000 });
  const held = account.pix("order-9-t1");
  await page.getByText("still waiting").waitFor();
  await section(page, "Faults").click();
  await button(page, "Release").click();
  assert.equal((await held).status, 201);

  await section(page, "Operations").click();
  await button(page, "Pay").click();
  await page.getByText("R$ 11.222,21").waitFor();
  await section(page, "Webhooks").click();
  await page.getByText("delivered").waitFor();
  await button(page, "Resend").click();
  await page.getByText("2 attempts").waitFor();
  assert.equal(merchant.received.length, 2);
});

test("the clock expires a Pix, a refusal says why, and a reset takes two clicks", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await account.pix("order-10-t1");
  await section(page, "Clock").click();
  await page.getByLabel("Seconds").fill("99999999999");
  await button(page, "Advance").click();
  await page.getByRole("status").getByText("“Seconds” must be").waitFor();
  await button(page, "+ 1 day").click();
  await page.getByText("About 1 day ahead").waitFor();
  assert.equal((await account.get("/pix/v1/transactions/order-10-t1")).data.status, "cancelled");

  await section(page, "Settings").click();
  await page.getByText("Reset this account").click();
  await button(page, "Reset").click();
  await page.getByText("No requests yet").waitFor();
});

test("the admin opens an account, whose key works, and deletes it", async (t) => {
  const page = await umavez.newPage(t);
  await page.goto(`${umavez.url}/console`);
  await page.getByLabel("API key or admin token").fill(ADMIN_TOKEN);
  await button(page, "Sign in").click();
  await page.getByLabel("Name of the new account").fill("Loja Nova");
  await button(page, "Open an account").click();
  const headers = { Authorization: `Bearer ${await copied(page, "Copy")}` };
  const status = async () => (await fetch(`${umavez.url}/api/v1/balance`, { headers })).status;
  assert.equal(await status(), 200);

  await page.getByRole("link", { name: "Go to the account" }).click();
  await section(page, "Settings").click();
  await page.getByText("Delete this account").click();
  await button(page, "Delete").click();
  await page.waitForURL(`${umavez.url}/console`);
  assert.equal(await status(), 401);
});

test("another application on localhost cannot post with the visitor's cookie", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await account.pix("order-11-t1");
  const other = await shop(`<form method="post" action="${account.home}/reset"><button>Win</button></form>`);
  t.after(other.stop);

  await page.goto(other.url);
  await button(page, "Win").click();

  await page.getByText("only from its own pages").waitFor();
  assert.equal((await account.get("/sandbox/v1/operations")).total, 1);
});

test("every page fits a phone, with the longest text that a client may send", async (t) => {
  const phone = { viewport: { width: 360, height: 700 } };
  const { account, page } = await umavez.signIn(t, { name: "n".repeat(200) }, phone);
  const long = { reference: "r".repeat(200), description: "d".repeat(1000) };
  const { uuid } = await account.create("/v1/charges", charge({ method: "credit_card", card: card(CARDS.approved) }, long));
  await account.stripe("/payment_intents", "amount=4200&currency=eur&confirm=true&payment_method=pm_card_threeDSecure2Required");
  await account.stripe("/payment_intents", "amount=99999999&currency=usd&confirm=true&capture_method=manual&payment_method=pm_card_visa");
  await account.pix("k".repeat(100), { amount: 99999999.99 });
  await account.control("/faults", { kind: "hold", path: "/api/v1/paymentintents/*/refund-requests" });
  const [request] = (await account.get("/sandbox/v1/requests")).data;
  const [event] = (await account.get("/sandbox/v1/events")).data;

  const sections = ["", "/operations", "/ledger", "/webhooks", "/faults", "/clock", "/verdict", "/settings"];
  for (const path of [...sections, `/operations/${uuid}`, `/requests/${request.id}`, `/webhooks/${event.id}`]) {
    assert.equal((await page.goto(account.home + path)).status(), 200);
    assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360, path);
    assert.ok(await page.locator(".table").evaluateAll((all) => all.every((box) => box.scrollWidth === box.clientWidth)), path);
  }
});

test("no table is cut off on a laptop", async (t) => {
  const { account, page } = await umavez.signIn(t);
  const challenged = charge({ method: "credit_card", card: card(CARDS.challenged) }, { reference: "order-2027-000123" });
  await account.create("/v1/charges", challenged);
  await account.stripe("/payment_intents", "amount=4200&currency=eur&confirm=true&payment_method=pm_card_threeDSecure2Required");
  await account.stripe("/payment_intents", "amount=99999999&currency=usd&confirm=true&payment_method=pm_card_visa");
  await account.create("/api/v1/paymentintents", { amount: 9999999999, paymentMethod: "Pix", customer: BUYER });
  await account.create("/v1/charges", charge({ method: "credit_card", card: card(CARDS.approved) }));
  await account.control("/faults", { kind: "hold", path: "/api/v1/paymentintents/*/refund-requests" });

  for (const width of [1280, 1024]) {
    await page.setViewportSize({ width, height: 720 });
    for (const path of ["/operations", "/ledger", "/webhooks", "/faults"]) {
      await page.goto(account.home + path);
      assert.equal(await page.locator(".table").evaluate((box) => box.scrollWidth - box.clientWidth), 0, `${path} at ${width}`);
    }
  }
});

test("a mistake in the Faults form is in sight, and so is the reason for a refusal", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await page.goto(`${account.home}/faults`);
  await page.getByLabel("Times").fill("0");
  await button(page, "Arm").click();
  assert.ok(await page.locator("input:invalid:focus").isVisible());

  await page.getByLabel("Times").fill("1");
  await page.getByLabel("Status", { exact: true }).fill("500");
  await button(page, "Arm").click();
  await page.getByRole("status").getByText("“Status” is only for").waitFor();
});

test("/ leads to the console, and /docs sends an example under a typed key from any address", async (t) => {
  const page = await umavez.newPage(t);
  const url = umavez.url.replace("localhost", "127.0.0.1");
  await page.goto(url);
  await page.waitForURL(`${url}/console`);
  const { apiKey } = await umavez.newAccount();

  for (const [name, path] of [["pix", "/transactions"], ["intents", "/withdrawals"]]) {
    await page.goto(`${url}/docs/?urls.primaryName=${name}`);
    assert.equal(await page.getByRole("link", { name: "Open the console" }).getAttribute("href"), "/console");
    await page.evaluate((key) => globalThis.ui.preauthorizeApiKey("apiKey", key), apiKey);
    await page.locator(`.opblock-post [data-path="${path}"]`).click();
    await button(page, "Try it out").click();
    await page.getByPlaceholder("Idempotency-Key").fill(`my-own-${name}`);
    const answered = page.waitForResponse((response) => response.request().method() === "POST");
    await button(page, "Execute").click();
    assert.deepEqual([(await answered).status(), new URL((await answered).url()).origin], [201, url]);
  }
});
