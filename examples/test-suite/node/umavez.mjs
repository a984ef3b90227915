// Gives each test an Umavez account of its own. Copy it beside your tests.

const url = process.env.UMAVEZ_URL ?? "http://localhost:8080";
const adminToken = process.env.UMAVEZ_ADMIN_TOKEN ?? "admin_test_demo";

/**
 * @param {string} token It goes in the headers of all the profiles.
 * @returns {(method: string, path: string, body?: unknown) => Promise<any>}
 */
const caller = (token) => async (method, path, body) => {
  const headers = { Authorization: `Bearer ${token}`, api_key: token, "Content-Type": "application/json" };
  const response = await fetch(url + path, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${text}`);
  return text && JSON.parse(text);
};

/**
 * Opens an account, and deletes it when the test ends.
 * @param {{ after: (cleanup: () => Promise<void>) => void }} t In Vitest, pass `{ after: onTestFinished }`.
 * @param {object} settings The body of `POST /sandbox/v1/accounts`.
 */
export async function sandbox(t, settings = {}) {
  const admin = caller(adminToken);
  /** @type {{ id: string, apiKey: string, webhookSecret: string }} */
  const account = await admin("POST", "/sandbox/v1/accounts", { clockFrozen: true, ...settings });
  t.after(() => admin("DELETE", `/sandbox/v1/accounts/${account.id}`));
  return { ...account, url, call: caller(account.apiKey) };
}
