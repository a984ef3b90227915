// A real gateway on its own PostgreSQL, a real Chromium, and a shop's client to make traffic with.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { chromium } from "playwright-core";

export const ADMIN_TOKEN = "admin_test_demo";
export const BUYER = { name: "Cliente Teste", document: "123.456.789-09" };
export const CARDS = { approved: "4242424242424242", declined: "4000000000000002", challenged: "4000000000003220", undecided: "4000000000000119" };

/** A file and a data address have no host. */
const OWN_HOSTS = ["localhost", "127.0.0.1", ""];

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const toast = (page, text) => page.locator("#toast").getByText(text).waitFor();

/** How long a test waits for anything before it fails. */
const PATIENCE_MS = 30_000;

export async function start() {
  const env = { PATH: process.env.PATH };
  const gateway = spawn("umavez", ["serve", "--ephemeral", "--listen", "127.0.0.1:0"], { env });
  let log = "";
  gateway.stderr.on("data", (text) => (log += text));
  let link;
  for await (const line of createInterface({ input: gateway.stdout })) {
    if ((link = /^console: +(\S+)/.exec(line)?.[1])) break;
  }
  assert.ok(link, `the gateway did not start:\n${log}`);
  const url = new URL(link).origin;

  const executablePath = execFileSync("sh", ["-c", 'command -v "${CHROMIUM:-chromium}"'], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-quic", "--disable-gpu"] }).catch((error) => {
    gateway.kill();
    throw error;
  });

  /** A page that fails the test on any script error, blocked content or request to another host. */
  async function newPage(t, options = {}) {
    const context = await browser.newContext({ permissions: ["clipboard-read", "clipboard-write"], ...options });
    context.setDefaultTimeout(PATIENCE_MS);
    const complaints = [];
    context.on("weberror", (error) => complaints.push(error.error().message));
    context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && complaints.push(message.text()));
    context.on("request", (request) => !OWN_HOSTS.includes(new URL(request.url()).hostname) && complaints.push(request.url()));
    t?.after(async () => {
      await context.close();
      assert.deepEqual(complaints, []);
    });
    return context.newPage();
  }

  async function newAccount(settings = {}) {
    const { id, apiKey } = await client(url, ADMIN_TOKEN).control("/accounts", settings);
    return { ...client(url, apiKey), apiKey, home: `${url}/console/accounts/${id}` };
  }

  /** An account of its own, and a page that is signed in to it. */
  async function signIn(t, settings = {}, options = {}) {
    const [account, page] = await Promise.all([newAccount(settings), newPage(t, options)]);
    await page.goto(`${url}/console`);
    await page.getByLabel("API key or admin token").fill(account.apiKey);
    await page.keyboard.press("Enter");
    await page.waitForURL(account.home);
    return { account, page };
  }

  async function stop() {
    await browser.close();
    gateway.kill();
    await once(gateway, "exit");
  }

  return { url, link, newPage, newAccount, signIn, stop, log: () => log, signal: (name) => gateway.kill(name) };
}

export function client(url, apiKey) {
  /** Resolves to null when no answer arrives. */
  async function send(method, path, body, key) {
    const headers = { api_key: apiKey, Authorization: `Bearer ${apiKey}`, "Content-Type": "application/json" };
    if (key) headers["Idempotency-Key"] = key;
    const response = await fetch(url + path, { method, headers, body: body && JSON.stringify(body) }).catch(() => null);
    return response && { status: response.status, body: await response.json().catch(() => null) };
  }

  async function expect(method, path, body, key) {
    const reply = await send(method, path, body, key);
    assert.ok(reply?.status < 300, `${method} ${path}: ${JSON.stringify(reply)}`);
    return reply.body;
  }

  return {
    send,
    get: (path) => expect("GET", path),
    create: (path, body, key = randomUUID()) => expect("POST", path, body, key),
    control: (path, body) => expect("POST", `/sandbox/v1${path}`, body),
    stripe: async (path, body) => {
      const headers = { Authorization: `Bearer ${apiKey}`, "Content-Type": "application/x-www-form-urlencoded", "Idempotency-Key": randomUUID() };
      const response = await fetch(`${url}/stripe/v1${path}`, { method: "POST", headers, body });
      assert.equal(response.status, 200, path);
      return response.json();
    },
    pix: (key, more = {}) => send("POST", "/pix/v1/transactions", { amount: 1234.56, payer: BUYER, ...more }, key),
  };
}

export function card(number) {
  return { number, holder_name: "CLIENTE TESTE", exp_month: 12, exp_year: 2060, cvv: "123" };
}

export function charge(payment, more = {}) {
  return { amount: 14990, customer: BUYER, payments: [{ amount: 14990, ...payment }], ...more };
}

/** A card payment that waits for the network or for 3DS, and then for its capture. */
export async function uncaptured(account, number) {
  const { transactions } = await account.create("/v1/charges", charge({ method: "credit_card", card: card(number), capture: false }));
  return transactions[0].uuid;
}

/** The merchant's side: it takes webhooks and buyers who come back, and answers all with `page`. */
export async function shop(page = "<h1>Obrigado</h1>") {
  const received = [];
  const server = createServer((request, response) => {
    received.push(request.url);
    response.writeHead(request.url === "/down" ? 503 : 200, { "Content-Type": "text/html" }).end(page);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const stop = () => server.close().closeAllConnections();
  return { url: `http://localhost:${server.address().port}`, received, stop };
}
