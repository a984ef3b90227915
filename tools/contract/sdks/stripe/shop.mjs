// An account, and Stripe's Node SDK pointed at the profile's own port.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

import Stripe from "stripe";

const gateway = new URL(String(process.env.UMAVEZ_URL));

/**
 * @param {string} token
 * @param {string} path
 * @param {object} body
 */
async function control(token, path, body) {
  const response = await fetch(new URL(`/sandbox/v1${path}`, gateway), {
    method: "POST",
    headers: { Authorization: `Bearer ${token}`, "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });
  if (!response.ok) throw new Error(await response.text());
  return /** @type {Record<string, string>} */ (await response.json());
}

const listed = await fetch(new URL("/profiles.json", gateway));
const profiles = /** @type {{name: string, port: number}[]} */ (await listed.json());
const port = profiles.find(({ name }) => name === "stripe")?.port;
if (!port) throw new Error("The gateway gives stripe no port of its own");

/** @param {string} apiKey */
export const client = (apiKey, maxNetworkRetries = 0) =>
  new Stripe(apiKey, { host: gateway.hostname, port, protocol: "http", maxNetworkRetries });

/** @param {import("node:test").TestContext} test */
export async function openShop(test) {
  /** @type {{body: string, signature: string}[]} */
  const deliveries = [];
  const receiver = createServer(async (request, response) => {
    deliveries.push({ body: await text(request), signature: String(request.headers["stripe-signature"]) });
    response.writeHead(204, { Connection: "close" }).end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  test.after(() => receiver.close());

  const address = /** @type {import("node:net").AddressInfo} */ (receiver.address());
  const settings = { webhookUrl: `http://127.0.0.1:${address.port}/`, clockFrozen: true };
  const { apiKey, webhookSecret } = await control("admin_test_demo", "/accounts", settings);
  return {
    stripe: client(apiKey),
    apiKey,
    webhookSecret,
    deliveries,
    /** @type {(path: string, body: object) => Promise<unknown>} */
    control: (path, body) => control(apiKey, path, body),
    /** Returns once every job and webhook that falls due has run. */
    advance: (seconds = 0) => control(apiKey, "/clock/advance", { seconds }),
  };
}
