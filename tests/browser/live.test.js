// An open page follows the account without disturbing its reader, and says when it cannot.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { button, start, toast } from "./harness.js";

const umavez = await start();
after(umavez.stop);

const CATCH_UP = "The list has changed. Show it";

async function order(account, prefix, count) {
  for (let number = 1; number <= count; number++) await account.pix(`${prefix}-${number}-t1`);
}

test("an open row keeps its place and its focus, even once its card has left the page", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await order(account, "old", 6);
  await page.reload();
  const row = page.locator(".purchase", { hasText: "old-2" }).locator("summary");
  await row.press("Enter");
  await button(page, "Copy as curl").waitFor();
  const place = await row.boundingBox();

  await account.pix("old-3-t1");
  await page.getByText("replayed").waitFor();
  await order(account, "new", 30);
  await page.locator("[data-gone]", { hasText: "old-2" }).waitFor();

  assert.ok(Math.abs((await row.boundingBox()).y - place.y) <= 1);
  assert.ok(await row.evaluate((summary) => summary.matches(":focus")));
  await button(page, CATCH_UP).click();
  await page.locator(".purchase:first-child", { hasText: "new-30" }).waitFor();
});

for (const path of ["", "/operations"]) {
  test(`the Pay button under the pointer stays its own order's, on ${path || "the timeline"}`, async (t) => {
    const { account, page } = await umavez.signIn(t);
    await account.pix("mine-t1");
    await page.goto(account.home + path);
    await button(page, "Pay").hover();

    await order(account, "other", 3);
    await button(page, CATCH_UP).waitFor();
    await page.mouse.down();
    await page.mouse.up();

    await toast(page, "Done.");
    const { data } = await account.get("/sandbox/v1/operations");
    assert.deepEqual(data.filter(({ standing }) => standing === "paid").map(({ reference }) => reference), ["mine-t1"]);
    await page.mouse.move(0, 0);
    await page.getByText("other-3").first().waitFor();
  });
}

test("a button that has only just arrived takes no click", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await account.pix("mine-t1");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 60_000);
  await page.goto(`${account.home}/operations`);
  const { x, y } = await button(page, "Pay").boundingBox();
  await account.pix("other-t1");
  await page.clock.runFor(1000);
  await page.getByText("other-t1").waitFor();

  await page.mouse.click(x + 5, y + 5);

  await toast(page, "only just moved");
  assert.equal((await account.get("/sandbox/v1/account")).balanceCents, 1_000_000);
});

test("a long advance shows how far it has got", async (t) => {
  const calls = [];
  const receiver = createServer((_, response) => calls.push(response));
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const { account, page } = await umavez.signIn(t, { webhookUrl: `http://localhost:${receiver.address().port}` });
  await account.pix("order-1-t1");
  await page.goto(`${account.home}/clock`);

  await button(page, "+ 8 days").click();

  await toast(page, "Advancing the clock");
  const bar = page.getByRole("progressbar");
  while (Math.round(8 * (await bar.evaluate((each) => each.position))) !== 1);
  calls.forEach((response) => response.end());
  await toast(page, "The clock has moved.");
});

test("a frozen gateway is shown as offline, and as live once it thaws", async (t) => {
  const { page } = await umavez.signIn(t);
  await button(page, "Live").waitFor();

  umavez.signal("SIGSTOP");
  await button(page, "Offline").waitFor().finally(() => umavez.signal("SIGCONT"));

  await button(page, "Live").waitFor();
});
