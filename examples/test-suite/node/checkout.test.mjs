import assert from "node:assert/strict";
import { test } from "node:test";

import { billByBoleto } from "./shop.mjs";
import { sandbox } from "./umavez.mjs";

test("a lost response makes one payment", async (t) => {
  const { url, apiKey, call } = await sandbox(t);
  await call("POST", "/sandbox/v1/faults", { kind: "drop_response" });

  await billByBoleto(`${url}/api/v1`, apiKey, "order-1");

  assert.equal((await call("GET", "/sandbox/v1/operations?kind=payment_intent")).total, 1);
  const verdict = await call("GET", "/sandbox/v1/verdict");
  assert.equal(verdict.result, "pass", JSON.stringify(verdict));
});

test("a paid boleto succeeds", async (t) => {
  const { url, apiKey, call } = await sandbox(t);
  const { id } = await billByBoleto(`${url}/api/v1`, apiKey, "order-1");

  await call("POST", `/sandbox/v1/operations/${id}/settle`, { outcome: "succeeded" });

  assert.equal((await call("GET", `/api/v1/paymentintents/${id}`)).status, "Succeeded");
});
