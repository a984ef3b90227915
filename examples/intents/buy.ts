// Pays one order by card, and cannot pay it twice.
//
//     npm ci --prefix tools
//     umavez check --profile intents -- tools/node_modules/.bin/tsx examples/intents/buy.ts

import { setTimeout as sleep } from "node:timers/promises";

const TRIES = 5;

interface Answer {
  id: string;
  status?: string;
  type?: string;
}

function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set`);
  return value;
}

/** Sends one key and one body until the gateway says what became of them. */
async function post(path: string, key: string, payload: object): Promise<Answer> {
  const url = setting("UMAVEZ_BASE_URL") + path;
  const body = JSON.stringify(payload);
  const headers = {
    Authorization: `Bearer ${setting("UMAVEZ_API_KEY")}`,
    "Content-Type": "application/json",
    "Idempotency-Key": key,
  };
  let wait = 0;
  for (let tried = 0; tried < TRIES; tried++) {
    await sleep(wait);
    const response = await fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(10_000) }).catch(
      () => undefined,
    );
    // No answer, half of one, or a proxy's page: the payment may exist.
    const answer = (await response?.json().catch(() => undefined)) as Answer | undefined;
    if (response && answer) {
      if (response.ok) return answer;
      const again = response.status >= 500 || response.status === 429 || answer.type === "idempotency_key_in_flight";
      if (!again) throw new Error(`${path} was refused: ${JSON.stringify(answer)}`);
    }
    wait = Math.max(250 * 2 ** tried, 1000 * Number(response?.headers.get("Retry-After") ?? 0));
  }
  // The gateway forgets a key after 24 hours. Later than that, look the order up by its reference.
  throw new Error("The outcome is unknown. Keep the order open, and run this again later.");
}

/** Raise `attempt` only after "Failed" or "Canceled". "Processing" is not a failure. */
async function pay(orderId: string, attempt = 1): Promise<string | undefined> {
  // The token is part of the payment's body, so a rerun must get the same one: it has a key too.
  const card = { number: "4242424242424242", holderName: "CLIENTE TESTE", expMonth: 12, expYear: 2060, cvv: "123" };
  const token = await post("/card-tokens", `${orderId}-card-${String(attempt)}`, card);
  const intent = await post("/paymentintents", `${orderId}-t${String(attempt)}`, {
    amount: 5990,
    paymentMethod: "CreditCard",
    cardToken: token.id,
    customer: { name: "Cliente Teste", document: "12345678909" },
    reference: orderId,
  });
  return intent.status;
}

const status = await pay(setting("UMAVEZ_ORDER_ID"));
console.log(status);
process.exitCode = status === "Succeeded" || status === "Processing" || status === "RequiresAction" ? 0 : 1;
