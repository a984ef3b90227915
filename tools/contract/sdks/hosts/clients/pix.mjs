// Charges with the library that its argument names, trying three times under one key. It prints how each try ended.
import http from "node:http";
import https from "node:https";
import { text } from "node:stream/consumers";

const url = `${process.env.DIRECT_URL ?? "https://api.nyxpag.com.br"}/v1/transactions`;
const body = JSON.stringify({ amount: 25.5, payer: { name: "Cliente Teste", document: "12345678909" } });
const headers = {
  Authorization: `Bearer ${process.env.UMAVEZ_API_KEY}`,
  "Idempotency-Key": process.env.UMAVEZ_ORDER_ID,
  "Content-Type": "application/json",
};

const libraries = {
  async fetch() {
    const response = await fetch(url, { method: "POST", headers, body });
    await response.text();
    return response.status;
  },
  async https() {
    const { request } = url.startsWith("https:") ? https : http;
    const response = await new Promise((resolve, reject) => {
      request(url, { method: "POST", headers }, resolve).on("error", reject).end(body);
    });
    await text(response);
    return response.statusCode;
  },
};

let status;
for (let tries = 0; tries < 3 && !(status < 300); tries++) {
  status = await libraries[process.argv[2]]().catch((error) => `error ${(error.cause ?? error).code}`);
  console.log(String(status));
}
process.exitCode = status < 300 ? 0 : 1;
