// openapi-typescript's types, through openapi-fetch. Nothing here is cast: tsc checks each field and code.
import assert from "node:assert/strict";
import { test } from "node:test";

import createClient from "openapi-fetch";

import type * as charges from "./generated/charges";
import type * as intents from "./generated/intents";
import type * as pix from "./generated/pix";
import type * as sandbox from "./generated/sandbox";

const url = process.env.UMAVEZ_URL;
const customer = { name: "Cliente Teste", document: "123.456.789-09" };

const bearer = (prefix: string, token: string) => ({
  baseUrl: `${url}${prefix}`,
  headers: { Authorization: `Bearer ${token}` },
});
const admin = createClient<sandbox.paths>(bearer("/sandbox/v1", "admin_test_demo"));
const keyed = (key: string) => ({ header: { "Idempotency-Key": key } });

async function newApiKey(): Promise<string> {
  const { data } = await admin.POST("/accounts", { body: { clockFrozen: true } });
  assert.ok(data);
  return data.apiKey;
}

test("charges: create, replay, mismatch, then pay with a list", async () => {
  const api = createClient<charges.paths>({ baseUrl: `${url}/v1`, headers: { api_key: await newApiKey() } });
  const params = keyed(crypto.randomUUID());
  const create = (amount: number) => api.POST("/charges", { params, body: { amount, customer } });

  const { data: first } = await create(14990);
  assert.ok(first?.status === "pending");
  assert.deepEqual((await create(14990)).data, first);
  assert.ok((await create(1)).error?.parameter === "idempotency_key.payload_mismatch");

  const { data: paid } = await api.POST("/charges/{uuid}/pay", {
    params: { path: { uuid: first.uuid } },
    body: [{ method: "boleto", amount: 14990 }],
  });
  assert.equal(paid?.transactions[0].boleto?.line.length, 47);
});

test("intents: create, replay, mismatch", async () => {
  const api = createClient<intents.paths>(bearer("/api/v1", await newApiKey()));
  const create = (amount: number) =>
    api.POST("/paymentintents", {
      params: keyed("order-1"),
      body: { amount, customer, paymentMethod: "Pix", metadata: { cart: 17 } },
    });

  const { data: first } = await create(14990);
  assert.ok(first?.status === "Processing");
  assert.equal(first.metadata?.cart, 17);
  assert.deepEqual((await create(14990)).data, first);
  assert.ok((await create(1)).error?.type === "idempotency_key_payload_mismatch");
});

test("pix: 201, 200, 202 and a conflict", async () => {
  const api = createClient<pix.paths>(bearer("/pix/v1", await newApiKey()));
  const create = (amount: number) =>
    api.POST("/transactions", { params: keyed("order-1-t1"), body: { amount, payer: customer } });

  const first = await create(19.99);
  assert.ok(first.data?.data.status === "pending");
  assert.deepEqual([first.response.status, first.data.data.amount], [201, 19.99]);
  const again = await create(19.99);
  assert.deepEqual([again.response.status, again.data], [200, { ...first.data, idempotent: true }]);
  assert.ok((await create(1)).error?.error.code === "idempotency_conflict");

  const unsure = await api.POST("/transfers", {
    body: { externalId: "payout-1", amount: 5, destination: { type: "pix_key", value: "reconcile@umavez.test" } },
  });
  assert.deepEqual([unsure.response.status, unsure.data?.data.processingState], [202, "reconciling"]);
});

test("sandbox: a lost response, the replay in the journal, and a conflict", async () => {
  const apiKey = await newApiKey();
  const control = createClient<sandbox.paths>(bearer("/sandbox/v1", apiKey));
  const api = createClient<pix.paths>(bearer("/pix/v1", apiKey));
  const create = () => api.POST("/transactions", { params: keyed("order-1"), body: { amount: 5, payer: customer } });

  await control.POST("/faults", { body: { kind: "drop_response" } });
  await assert.rejects(create);
  await create();

  const { data: journal } = await control.GET("/requests", { params: { query: { key: "order-1" } } });
  assert.ok(journal?.data[0].decision === "replayed" && journal.data[1].fault === "drop_response");
  assert.ok((await control.GET("/verdict")).data?.result === "pass");
  assert.ok((await admin.POST("/accounts", { body: { apiKey } })).error?.type === "conflict");
});
