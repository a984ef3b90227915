// Every action of the console, double-clicked and then sent again from a page that has gone stale.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { after, describe, test } from "node:test";
import { ADMIN_TOKEN, CARDS, button, card, charge, client, shop, start, toast, uncaptured } from "./harness.js";

const [umavez, merchant] = await Promise.all([start(), shop()]);
after(async () => {
  merchant.stop();
  await umavez.stop();
});
const admin = client(umavez.url, ADMIN_TOKEN);

const list = async (account, what) => (await account.get(`/sandbox/v1/${what}`)).data;
const settings = (account) => account.get("/sandbox/v1/account");
const statuses = async (account, kind) => (await list(account, `operations?kind=${kind}`)).map(({ status }) => status);
const hoursAhead = async (account) => Math.round((Date.parse((await settings(account)).now) - Date.now()) / 3_600_000);
const pay = (account) => account.create("/v1/charges", charge({ method: "credit_card", card: card(CARDS.approved) }));
const twoPix = (account) => account.pix("a-t1").then(() => account.pix("b-t1"));
const withdraw = (account) => account.create("/api/v1/withdrawals", { amount: 100, pixKey: "loja@example.com" });

/** The newest operation of a kind is the one acted on. `ends` has the status of each afterwards. */
function settling(label, kind, prepare, ...ends) {
  return { label, path: `/operations?kind=${kind}`, prepare, state: (account) => statuses(account, kind), ends };
}

const authorized = async (account) => {
  await account.control(`/operations/${await uncaptured(account, CARDS.challenged)}/settle`, { outcome: "succeeded" });
};

/**
 * `prepare` sets the account up, and `fill` the form. `state` is `ends` after the double click. The stale page is then
 * refused, after `overtake` where the action itself leaves the page as true as it was.
 */
const ACTIONS = [
  settling("Approve", "transaction", (account) => uncaptured(account, CARDS.undecided), "authorized"),
  settling("Pass 3DS", "transaction", (account) => uncaptured(account, CARDS.challenged), "authorized"),
  settling("Fail 3DS", "transaction", (account) => uncaptured(account, CARDS.challenged), "declined"),
  settling("Capture", "transaction", authorized, "paid"),
  settling("Pay", "pix_charge", twoPix, "approved", "pending"),
  settling("Decline", "pix_charge", twoPix, "failed", "pending"),
  settling("Expire", "pix_charge", twoPix, "cancelled", "pending"),
  settling("Settle", "withdrawal", withdraw, "Succeeded"),
  settling("Fail", "withdrawal", withdraw, "Failed"),
  ...[["Arm", "/faults"], ["Arm a lost response", ""]].map(([label, path]) => ({
    label,
    path,
    state: async (account) => (await list(account, "faults")).length,
    ends: 1,
    overtake: (account) => account.control("/account/reset"),
  })),
  {
    label: "Delete",
    path: "/faults",
    prepare: (account) => Promise.all([1, 2].map(() => account.control("/faults", { kind: "reject" }))),
    state: async (account) => (await list(account, "faults")).length,
    ends: 1,
  },
  {
    label: "Release",
    path: "/faults",
    async prepare(account) {
      await account.control("/faults", { kind: "webhook_hold", event: "charge.paid", times: 2 });
      await pay(account);
    },
    async state(account) {
      await account.control("/clock/advance", { seconds: 0 });
      return (await list(account, "events")).filter(({ status }) => status === "held").length;
    },
    ends: 0,
    overtake: pay,
  },
  {
    label: "Resend",
    path: "/webhooks",
    prepare: (account) => pay(account).then(() => account.control("/clock/advance", { seconds: 0 })),
    state: async (account) => (await list(account, "events")).map(({ attempts }) => attempts.length),
    ends: [2, 1],
    overtake: (account) => account.send("PATCH", "/sandbox/v1/account", { webhookUrl: `${merchant.url}/other` }),
  },
  { label: "+ 1 hour", path: "/clock", state: hoursAhead, ends: 1 },
  { label: "Advance", path: "/clock", fill: (page) => page.getByLabel("Seconds").fill("7200"), state: hoursAhead, ends: 2 },
  { label: "Let it run", path: "/clock", state: async (account) => (await settings(account)).clockFrozen, ends: false },
  {
    label: "Freeze",
    path: "/clock",
    prepare: (account) => account.send("PATCH", "/sandbox/v1/account", { clockFrozen: false }),
    state: async (account) => (await settings(account)).clockFrozen,
    ends: true,
  },
  {
    label: "Save",
    path: "/settings",
    fill: (page) => page.getByLabel("Name").fill("Loja"),
    state: async (account) => (await settings(account)).name,
    ends: "Loja",
    overtake: (account) => account.send("PATCH", "/sandbox/v1/account", { name: "Outra" }),
  },
  {
    label: "Reset",
    path: "/settings",
    prepare: pay,
    fill: (page) => page.getByText("Reset this account").click(),
    state: (account) => statuses(account, "charge"),
    ends: [],
    overtake: pay,
    leavesThePage: true,
  },
];

/** A paused page is as stale as one that was left in another tab. */
async function openStale(page, url) {
  const stale = await page.context().newPage();
  await stale.goto(url);
  await button(stale, "Live").click();
  return stale;
}

/** A double click whose second half comes only after the first has been answered and the page redrawn. */
async function slowDoubleClick(page, target, answered) {
  await target.click();
  await answered();
  await page.evaluate("new Promise(requestAnimationFrame)");
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

describe("an action happens once", { concurrency: 3 }, () => {
  for (const [index, { label, path, prepare, fill, state, ends, overtake, leavesThePage }] of ACTIONS.entries()) {
    test(`${label}, on ${path || "the timeline"}`, async (t) => {
      const { account, page } = await umavez.signIn(t, { clockFrozen: true, webhookUrl: merchant.url });
      await prepare?.(account);
      await page.goto(account.home + path);
      const stale = await openStale(page, account.home + path);
      let posts = 0;
      page.on("request", (request) => (posts += request.method() === "POST"));
      await fill?.(page);

      const target = button(page, label).first();
      const answered = () => (leavesThePage ? page.waitForURL(account.home) : page.locator("#toast.good").waitFor());
      const redrawn = () => answered().then(() => page.locator("[aria-busy]").waitFor({ state: "detached" }));
      if (index % 2 === 0) await slowDoubleClick(page, target, redrawn);
      else await target.dblclick().then(redrawn);
      assert.deepEqual([await state(account), posts], [ends, 1]);

      await overtake?.(account);
      const before = await state(account);
      await fill?.(stale);
      await button(stale, label).first().click();
      await stale.locator(leavesThePage ? "[role=alert]" : "#toast.bad").waitFor();
      assert.deepEqual(await state(account), before);
    });
  }
});

async function signInAsAdmin(t, options) {
  const page = await umavez.newPage(t, options);
  await page.goto(`${umavez.url}/console`);
  await page.getByLabel("API key or admin token").fill(ADMIN_TOKEN);
  await button(page, "Sign in").dblclick();
  await page.getByRole("heading", { name: "Accounts" }).waitFor();
  return page;
}

for (const javaScriptEnabled of [true, false]) {
  test(`a double click and a reload open one account, ${javaScriptEnabled ? "with" : "without"} JavaScript`, async (t) => {
    const [page, name] = [await signInAsAdmin(t, { javaScriptEnabled }), randomUUID()];
    await page.getByLabel("Name of the new account").fill(name);

    await button(page, "Open an account").dblclick();
    const key = await page.locator("#key").textContent();
    await page.reload();

    assert.equal(await page.locator("#key").textContent(), key);
    assert.equal((await list(admin, "accounts")).filter((account) => account.name === name).length, 1);
    await button(page, "Sign out").dblclick();
    await page.getByLabel("API key or admin token").waitFor();
  });
}

test("a double click deletes one account, and a stale page says that it is gone", async (t) => {
  const [page, account] = await Promise.all([signInAsAdmin(t), umavez.newAccount()]);
  await page.goto(`${account.home}/settings`);
  const stale = await openStale(page, `${account.home}/settings`);
  const count = (await list(admin, "accounts")).length;

  for (const each of [page, stale]) {
    await each.getByText("Delete this account").click();
    await button(each, "Delete").dblclick();
    await each.getByText(each === page ? "Each has its own keys" : "no such account").waitFor();
  }

  assert.equal((await list(admin, "accounts")).length, count - 1);
});

test("a form whose answer was lost is sent again as the same one", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await page.goto(`${account.home}/faults`);
  const loseTheAnswer = async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    await route.fetch({ maxRedirects: 0 });
    await route.abort();
    await page.unroute("**/faults");
  };
  await page.route("**/faults", loseTheAnswer);
  await button(page, "Arm").click();
  await toast(page, "did not answer");
  await page.getByText("fired 0 of 1").waitFor();

  await button(page, "Arm").click();

  await toast(page, "Armed.");
  assert.equal((await list(account, "faults")).length, 1);
});

test("settings that are being edited do not overwrite a change that the field hides", async (t) => {
  const { account, page } = await umavez.signIn(t);
  await page.goto(`${account.home}/settings`);
  await page.getByLabel("Name").fill("Minha");
  await account.send("PATCH", "/sandbox/v1/account", { name: "Outra" });
  await page.locator(".crumb.name").getByText("Outra").waitFor();

  await button(page, "Save").click();
  await toast(page, "settings have changed");
  assert.equal((await settings(account)).name, "Outra");
  await button(page, "Save").click();
  await toast(page, "Saved.");
  assert.equal((await settings(account)).name, "Minha");
});
