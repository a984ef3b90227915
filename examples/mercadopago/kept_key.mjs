// Broken: the Node SDK keeps a call's key on its config. The freight gives no key of its own, so it
// is sent under the key of the goods, and is never charged.
//
//   umavez check --profile mercadopago --intercept --scenario clean -- node examples/mercadopago/kept_key.mjs
import { MercadoPagoConfig, Payment } from "mercadopago";

const payments = new Payment(new MercadoPagoConfig({ accessToken: String(process.env.UMAVEZ_API_KEY) }));
const order = String(process.env.UMAVEZ_ORDER_ID);
const pix = { payment_method_id: "pix", payer: { email: "cliente@example.com" } };

await payments.create({
  body: { ...pix, transaction_amount: 59.9, external_reference: `${order}-goods` },
  requestOptions: { idempotencyKey: `${order}-pay` },
});
await payments.create({ body: { ...pix, transaction_amount: 12.5, external_reference: `${order}-freight` } });
