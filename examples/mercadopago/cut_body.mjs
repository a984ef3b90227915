// Broken: when a body is cut short the Node SDK resolves with no fields, and this takes that for a
// rejection. It goes on to its next attempt, and the buyer gets two payments.
//
//   umavez check --profile mercadopago --intercept --depth 1 -- node examples/mercadopago/cut_body.mjs
import { MercadoPagoConfig, Payment } from "mercadopago";

const payments = new Payment(new MercadoPagoConfig({ accessToken: String(process.env.UMAVEZ_API_KEY) }));
const order = String(process.env.UMAVEZ_ORDER_ID);
const payer = { email: "cliente@example.com" };

for (const attempt of [1, 2]) {
  const { status } = await payments.create({
    body: { transaction_amount: 59.9, payment_method_id: "pix", external_reference: order, payer },
    requestOptions: { idempotencyKey: `${order}-pay-${attempt}` },
  });
  if (status === "pending") process.exit(0);
}
process.exit(1);
