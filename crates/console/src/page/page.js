// Adds to pages that already work without it: live updates, copying, and forms that post in place.

const REFRESH_MS = 1000;
const TOAST_MS = 5000;

const page = /** @type {HTMLElement} */ (document.getElementById("page"));
const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
let toastTimer = 0;
let refreshes = 0;

/**
 * @param {string} text
 * @param {"good" | "bad"} tone
 */
function say(text, tone = "good") {
  toast.textContent = text;
  toast.className = tone;
  clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

/** @param {Response} response */
async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/** @param {string} url */
function fetchQuietly(url) {
  return fetch(url, { headers: { "Umavez-Refresh": "1" } });
}

/** @param {Node} node */
function identity(node) {
  return node instanceof Element ? `${node.tagName}#${node.id}` : node.nodeName;
}

/**
 * Changes `old` into `fresh` in place, so that focus, selection, typed text and open rows survive.
 * @param {Node} old
 * @param {Node} fresh
 */
function morph(old, fresh) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (old.hasAttribute("data-loaded") || old.isEqualNode(fresh)) return;
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (name === "open" || name === "aria-busy" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map([...old.childNodes].map((child) => [identity(child), []]));
  for (const child of old.childNodes) spare.get(identity(child))?.push(child);
  const pairs = [...fresh.childNodes].map((child) => ({ child, kept: spare.get(identity(child))?.shift() }));
  for (const unused of [...spare.values()].flat()) unused.remove();
  pairs.forEach(({ child, kept }, position) => {
    const occupant = old.childNodes[position] ?? null;
    if (kept !== occupant) old.insertBefore(kept ?? child, occupant);
    if (kept) morph(kept, child);
  });
}

/** Fills each open row with the part of another page that it stands for. */
function loadOpenRows() {
  page.querySelectorAll("details[open] > [data-load]:not([data-loaded])").forEach(async (slot) => {
    slot.setAttribute("data-loaded", "");
    const source = await fetchQuietly(slot.getAttribute("data-load") ?? "").then(parse, () => null);
    const part = source?.querySelector("[data-part]");
    if (part) slot.replaceChildren(part);
    else slot.removeAttribute("data-loaded");
  });
}

async function refresh() {
  const turn = ++refreshes;
  const response = await fetchQuietly(location.href).catch(() => null);
  const reached = response !== null && response.status < 500;
  document.body.classList.toggle("offline", !reached);
  const fresh = reached && (await parse(response)).getElementById("page");
  // A slow answer must not undo a later one.
  if (!fresh || turn !== refreshes) return;
  morph(page, fresh);
  loadOpenRows();
}

async function keepLive() {
  try {
    const watching = !document.hidden && !document.body.classList.contains("paused");
    if (watching && page.querySelector("[data-live]")) await refresh();
  } finally {
    setTimeout(keepLive, REFRESH_MS);
  }
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function post(form, button) {
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  form.setAttribute("aria-busy", "true");
  const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  form.removeAttribute("aria-busy");
  if (response?.type === "opaqueredirect") {
    say(form.dataset.done ?? "");
    await refresh();
  } else {
    const problem = response && (await parse(response)).querySelector("[role=alert]");
    say(problem?.textContent ?? "The gateway did not answer.", "bad");
  }
}

page.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && form.dataset.done)) return;
  event.preventDefault();
  if (!form.hasAttribute("aria-busy")) post(form, event.submitter);
});

page.addEventListener("click", async ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.hasAttribute("data-pause")) document.body.classList.toggle("paused");
  if (!target.dataset.copy) return;
  const source = /** @type {HTMLElement} */ (document.getElementById(target.dataset.copy));
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    say(target.dataset.done ?? "");
  } catch {
    // Plain HTTP off localhost has no clipboard, so the text is left ready for Ctrl+C.
    getSelection()?.selectAllChildren(source);
  }
});

page.addEventListener("toggle", loadOpenRows, { capture: true });

document.addEventListener("keydown", (event) => {
  const search = page.querySelector("input[type=search]");
  const typing = document.activeElement?.matches("input, select");
  if (event.key !== "/" || typing || !(search instanceof HTMLInputElement)) return;
  event.preventDefault();
  search.select();
});

setTimeout(keepLive, REFRESH_MS);
