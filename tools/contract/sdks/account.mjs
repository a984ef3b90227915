// An account with a frozen clock and a webhook receiver, for one test of a Node SDK.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

/**
 * @param {string} token
 * @param {string} path
 * @param {object} body
 */
async function control(token, path, body) {
  const response = await fetch(`${process.env.UMAVEZ_URL}/sandbox/v1${path}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return /** @type {Record<string, string>} */ (await response.json());
}

/** @param {import("node:test").TestContext} test */
export async function openAccount(test) {
  /** @type {{url: URL, headers: import("node:http").IncomingHttpHeaders, body: string}[]} */
  const deliveries = [];
  const receiver = createServer(async (request, response) => {
    const url = new URL(String(request.url), "http://127.0.0.1");
    deliveries.push({ url, headers: request.headers, body: await text(request) });
    response.writeHead(204, { Connection: "close" }).end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  test.after(() => receiver.close());

  const { port } = /** @type {import("node:net").AddressInfo} */ (receiver.address());
  const settings = { webhookUrl: `http://127.0.0.1:${port}/`, clockFrozen: true };
  const { apiKey, webhookSecret } = await control("admin_test_demo", "/accounts", settings);
  return {
    apiKey,
    webhookSecret,
    deliveries,
    /** @type {(path: string, body: object) => Promise<unknown>} */
    control: (path, body) => control(apiKey, path, body),
    /** Returns once every job and webhook that falls due has run. */
    advance: (seconds = 0) => control(apiKey, "/clock/advance", { seconds }),
  };
}
