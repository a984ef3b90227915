// Makes one call with the official SDK that its argument names, and prints how that ended.
const { UMAVEZ_API_KEY: key, DIRECT_URL: directUrl } = process.env;

const sdks = {
  async stripe() {
    const { default: Stripe } = await import("stripe");
    const direct = directUrl && new URL(directUrl);
    const stripe = new Stripe(key, direct && { host: direct.hostname, port: direct.port, protocol: "http" });
    const intent = { amount: 2550, currency: "brl", payment_method: "pm_card_visa", payment_method_types: ["card"] };
    return stripe.paymentIntents.create({ ...intent, confirm: true });
  },
  async mercadopago() {
    const { MercadoPagoConfig, Payment } = await import("mercadopago");
    if (directUrl) (await import("mercadopago/dist/utils/config/index.js")).AppConfig.BASE_URL = directUrl;
    const body = { transaction_amount: 25.5, payment_method_id: "pix", payer: { email: "cliente@example.com" } };
    return new Payment(new MercadoPagoConfig({ accessToken: key })).create({ body });
  },
};

const ending = await sdks[process.argv[2]]().then(
  (payment) => payment.status ?? "no status",
  (error) => `error ${error.constructor.name}`,
);
console.log(ending);
