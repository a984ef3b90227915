// Makes one Pix payment for an order with Mercado Pago's official SDK, and cannot make two.
//
//   npm install --prefix examples/mercadopago
//   umavez check --profile mercadopago --intercept -- node examples/mercadopago/pay.mjs
import { setTimeout as sleep } from "node:timers/promises";

import { MercadoPagoConfig, MercadoPagoError, Payment } from "mercadopago";

const TRIES = 5;

/** The SDK keeps a call's options on its config, so each call gets a config of its own. */
function payments() {
  const accessToken = String(process.env.UMAVEZ_API_KEY);
  return new Payment(new MercadoPagoConfig({ accessToken, options: { timeout: 10_000, maxRetries: 0 } }));
}

/**
 * @template {object} Answer
 * @param {() => Promise<Answer>} call
 * @param {keyof Answer} field One that every whole answer has.
 */
async function untilAnswered(call, field) {
  for (let tried = 0; tried < TRIES; tried++) {
    await sleep(1000 * tried);
    try {
      const answer = await call();
      // When a body is cut short the SDK resolves all the same, with no fields.
      if (answer[field] !== undefined) return answer;
    } catch (error) {
      // Status 0 is no answer at all, and 423 says that the first try still runs.
      if (!(error instanceof MercadoPagoError)) throw error;
      if (error.status < 500 && ![0, 423, 429].includes(error.status)) throw error;
    }
  }
  throw new Error("The outcome is unknown. Keep the order open, and run this again later.");
}

/**
 * Returns the payment's status. Raise `attempt` only after "rejected" or "cancelled".
 * @param {string} orderId
 */
async function pay(orderId, attempt = 1) {
  const reference = `${orderId}-${attempt}`;

  // A key is forgotten in the end, so a rerun first looks for what an earlier run made.
  const search = () => payments().search({ options: { external_reference: reference } });
  const [found] = (await untilAnswered(search, "results")).results ?? [];
  if (found) return found.status;

  // The key and the body depend on the order alone, so every retry and every rerun repeats them.
  const requestOptions = { idempotencyKey: `${reference}-pay` };
  const body = {
    transaction_amount: 59.9,
    payment_method_id: "pix",
    external_reference: reference,
    payer: { email: "cliente@example.com" },
  };
  return (await untilAnswered(() => payments().create({ body, requestOptions }), "id")).status;
}

const status = await pay(String(process.env.UMAVEZ_ORDER_ID));
console.log(status);
process.exitCode = ["pending", "in_process", "approved"].includes(String(status)) ? 0 : 1;
