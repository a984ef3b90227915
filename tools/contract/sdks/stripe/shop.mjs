// An account, and Stripe's Node SDK pointed at the profile's own port.
import Stripe from "stripe";

import { openAccount } from "../account.mjs";

const gateway = new URL(String(process.env.UMAVEZ_URL));
const listed = await fetch(new URL("/profiles.json", gateway));
const profiles = /** @type {{name: string, port: number}[]} */ (await listed.json());
const port = profiles.find(({ name }) => name === "stripe")?.port;
if (!port) throw new Error("The gateway gives stripe no port of its own");

/** @param {string} apiKey */
export const client = (apiKey, maxNetworkRetries = 0) =>
  new Stripe(apiKey, { host: gateway.hostname, port, protocol: "http", maxNetworkRetries });

/** @param {import("node:test").TestContext} test */
export async function openShop(test) {
  const account = await openAccount(test);
  return { ...account, stripe: client(account.apiKey) };
}
