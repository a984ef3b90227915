import assert from "node:assert/strict";
import { after, test } from "node:test";
import { CARDS, card, charge, shop, start } from "./harness.js";

const [umavez, merchant] = await Promise.all([start(), shop()]);
after(async () => {
  merchant.stop();
  await umavez.stop();
});

const button = (page, name) => page.getByRole("button", { name });
const return_url = `${merchant.url}/obrigado?pedido=7`;

async function openPayerPage(page) {
  const opened = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "Payer's page" }).click();
  return opened;
}

/** Fills in the card form, and gives what it typed by each field's label. */
async function typeCard(page, number, others = {}) {
  const typed = { "Número do cartão": number, "Nome no cartão": "Cliente Teste", Mês: "03", Ano: "60", CVV: "123", ...others };
  for (const [label, text] of Object.entries(typed)) await page.getByLabel(label).fill(text);
  return typed;
}

test("a Pix is copied and paid, and the console sees it", async (t) => {
  const { account, page } = await umavez.signIn(t);
  const { data } = (await account.pix("order-1-t1")).body;
  const payer = await openPayerPage(page);

  await payer.getByText("R$ 1.234,56").waitFor();
  assert.equal(await payer.getByAltText("QR Code").getAttribute("src"), `data:image/png;base64,${data.pix.qrCodeBase64}`);
  await button(payer, "Copiar código").click();
  await payer.getByText("Código copiado.").waitFor();
  assert.equal(await payer.evaluate("navigator.clipboard.readText()"), data.pix.copyPaste);
  await button(payer, "Simular pagamento").click();

  await payer.getByRole("heading", { name: "Pagamento aprovado" }).waitFor();
  await page.locator(".operation").getByText("approved").waitFor();
});

test("a boleto's page notices when its line is paid elsewhere", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await account.create("/v1/charges", charge({ method: "boleto" }));
  const payer = await openPayerPage(page);

  await account.control("/pay", { code: await payer.locator("#code").textContent() });

  await payer.getByRole("heading", { name: "Pagamento aprovado" }).waitFor();
});

for (const [choice, status] of [["Autenticar", "paid"], ["Falhar", "declined"]]) {
  test(`a 3DS challenge ends ${status}, and sends the buyer back to the shop`, async (t) => {
    const [account, page] = await Promise.all([umavez.newAccount(), umavez.newPage(t)]);
    const payment = { method: "credit_card", card: card(CARDS.challenged), return_url };
    const [{ uuid, three_ds }] = (await account.create("/v1/charges", charge(payment))).transactions;

    await page.goto(three_ds.challenge_url);
    await button(page, choice).click();

    await page.waitForURL(`${return_url}&operation_id=${uuid}`);
    assert.equal((await account.get(`/v1/transactions/${uuid}`)).status, status);
  });
}

test("with no JavaScript, the card form names a mistake and then leads through a challenge", async (t) => {
  const [account, page] = await Promise.all([umavez.newAccount(), umavez.newPage(t, { javaScriptEnabled: false })]);
  const payment = { method: "smart_form", return_url };
  const [{ uuid, smart_form }] = (await account.create("/v1/charges", charge(payment))).transactions;
  async function fillIn(number) {
    await typeCard(page, number);
    await button(page, "Pagar R$ 149,90").click();
  }

  await page.goto(smart_form.url);
  await fillIn("4000 0000 0000 3221");
  await page.getByRole("alert").getByText("O número do cartão não é válido").waitFor();
  await fillIn("4000 0000 0000 3220");
  await button(page, "Autenticar").click();

  await page.waitForURL(`${return_url}&operation_id=${uuid}`);
  assert.equal((await account.get(`/v1/transactions/${uuid}`)).status, "paid");
  assert.doesNotMatch(umavez.log(), /4000\W?0000/);
});

test("a typo empties no field, though the server sends back neither the number nor the code", async (t) => {
  const [account, page] = await Promise.all([umavez.newAccount(), umavez.newPage(t)]);
  const [{ uuid, smart_form }] = (await account.create("/v1/charges", charge({ method: "smart_form", return_url }))).transactions;
  await page.goto(smart_form.url);
  const typed = await typeCard(page, "5555 5555 5555 4444", { Ano: "3", CVV: "987" });

  const answered = page.waitForResponse(smart_form.url);
  await button(page, "Pagar").dblclick();

  await page.getByRole("alert").getByText("O ano de validade").waitFor();
  assert.doesNotMatch(await (await answered).text(), /5555|987/);
  for (const [label, text] of Object.entries(typed)) assert.equal(await page.getByLabel(label).inputValue(), text);
  await page.keyboard.press("End");
  await page.keyboard.type("9");
  await button(page, "Pagar").dblclick();
  await page.waitForURL(`${return_url}&operation_id=${uuid}`);
  assert.equal((await account.get("/sandbox/v1/account")).balanceCents, 1_014_840);
  assert.doesNotMatch(umavez.log(), /5555\W?5555/);
});

for (const [payment, choice, status] of [
  [{ method: "pix" }, "Simular pagamento", "paid"],
  [{ method: "boleto" }, "Simular pagamento", "paid"],
  [{ method: "credit_card", card: card(CARDS.challenged), capture: false }, "Autenticar", "authorized"],
  [{ method: "credit_card", card: card(CARDS.challenged) }, "Falhar", "declined"],
]) {
  test(`a double click on ${choice} for a ${payment.method}, and a stale page, leave it ${status}`, async (t) => {
    const [account, page, stale] = await Promise.all([umavez.newAccount(), umavez.newPage(t), umavez.newPage(t, { javaScriptEnabled: false })]);
    await account.create("/v1/charges", charge(payment));
    const [{ id, payerUrl }] = (await account.get("/sandbox/v1/operations?kind=transaction")).data;
    await Promise.all([page.goto(payerUrl), stale.goto(payerUrl)]);

    await button(page, choice).dblclick();
    await page.getByRole("heading", { name: /^Pagamento / }).waitFor();
    await stale.locator("button.primary").click();
    await stale.getByRole("heading", { name: /^Pagamento / }).waitFor();

    assert.equal((await account.get(`/v1/transactions/${id}`)).status, status);
    assert.equal((await account.get("/sandbox/v1/account")).balanceCents, status === "paid" ? 1_014_840 : 1_000_000);
  });
}

test("a card form that is stale pays nothing more", async (t) => {
  const [account, page] = await Promise.all([umavez.newAccount(), umavez.newPage(t)]);
  const [{ uuid, smart_form }] = (await account.create("/v1/charges", charge({ method: "smart_form" }))).transactions;
  await page.goto(smart_form.url);
  await account.control(`/operations/${uuid}/settle`, { outcome: "failed" });
  await typeCard(page, CARDS.approved);

  await button(page, "Pagar").click();

  await page.getByRole("heading", { name: "Pagamento recusado" }).waitFor();
});
