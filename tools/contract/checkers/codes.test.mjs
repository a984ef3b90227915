import assert from "node:assert/strict";
import { test } from "node:test";

import { getBoletoInfo, isValidBoleto, isValidPixPayload } from "@brazilian-utils/brazilian-utils";

import { sandbox } from "../../../examples/test-suite/node/umavez.mjs";

const customer = { name: "Cliente Teste", document: "123.456.789-09" };
const AMOUNTS = [1, 99, 100, 2550, 123456, 9999999999];
const YEAR_SECONDS = 365 * 86400;

for (const name of ["A", "Padaria São João & Açaí", "商店", "Loja ".repeat(40)]) {
  test(`brazilian-utils accepts the BR Codes of every profile, for a shop named ${name.slice(0, 30)}`, async (t) => {
    const { call } = await sandbox(t, { name });
    for (const amount of AMOUNTS) {
      const charge = await call("POST", "/v1/charges", { amount, customer, payments: [{ method: "pix", amount }] });
      const intent = await call("POST", "/api/v1/paymentintents", { amount, customer, paymentMethod: "Pix" });
      const body = { externalId: `order-${amount}`, amount: amount / 100, payer: customer };
      const { data } = await call("POST", "/pix/v1/transactions", body);

      for (const code of [charge.transactions[0].pix.copy_paste, intent.pix.copyPaste, data.pix.copyPaste]) {
        assert.ok(isValidPixPayload(code), code);
        assert.ok(!isValidPixPayload(code.replace("5802BR", "5802PT")), "the checker can refuse");
      }
    }
  });
}

test("brazilian-utils accepts our boleto lines and reads their amounts, as the years pass", async (t) => {
  const { call } = await sandbox(t);
  for (const amount of AMOUNTS) {
    const charge = await call("POST", "/v1/charges", { amount, customer, payments: [{ method: "boleto", amount }] });
    const intent = await call("POST", "/api/v1/paymentintents", { amount, customer, paymentMethod: "Boleto" });

    for (const { line } of [charge.transactions[0].boleto, intent.boleto]) {
      assert.ok(isValidBoleto(line), line);
      assert.equal(getBoletoInfo(line)?.amount, amount);
      assert.ok(!isValidBoleto(`${(Number(line[0]) + 1) % 10}${line.slice(1)}`), "the checker can refuse");
    }
    await call("POST", "/sandbox/v1/clock/advance", { seconds: 7 * YEAR_SECONDS });
  }
});
