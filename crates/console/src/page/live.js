// Keeps an open page up to date, without moving what its reader is looking at or pointing to.

import { morph } from "./morph.js";

const REFRESH_MS = 1000;
/** A gateway that is silent for this long is shown as offline. */
const SILENCE_MS = 3000;
const TIMEOUT_MS = 15000;
/** How long a button that has moved ignores clicks. A person needs less to stop a click already begun. */
const DISABLED_MS = 600;

const ACTION_BUTTONS = "form[method=post] button";
const POINTED_AT = ":is(tr, .operation):hover:has(form)";

export const page = /** @type {HTMLElement} */ (document.getElementById("page"));
let refreshes = 0;

/** @param {Response} response */
export async function parse(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Null when the gateway gives no page.
 * @param {string} url
 */
async function fetchPage(url) {
  const options = { headers: { "Umavez-Refresh": "1" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  return fetch(url, options)
    .then((response) => (response.status < 500 ? parse(response) : null))
    .catch(() => null);
}

/** Fills each open row with the part of another page that it stands for. */
export function loadOpenRows() {
  page.querySelectorAll("details[open] > [data-load]:not([data-loaded])").forEach(async (slot) => {
    slot.setAttribute("data-loaded", "");
    const part = (await fetchPage(slot.getAttribute("data-load") ?? ""))?.querySelector("[data-part]");
    if (part) slot.replaceChildren(part);
    else slot.removeAttribute("data-loaded");
  });
}

/** @param {Element} element */
function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

/**
 * The visible element in `part` that the reader points at, has focused, opened or selected, or has scrolled to.
 * @param {Element} part
 */
function elementInUse(part) {
  const selection = getSelection();
  const selected = selection?.isCollapsed ? null : selection?.anchorNode?.parentElement;
  const lists = [part, ...part.querySelectorAll("[data-list]")].filter((each) => each.matches("[data-list]"));
  const scrolledInto = lists.filter((list) => list.getBoundingClientRect().top < 0).flatMap((list) => [...list.children]);
  const candidates = [
    ...part.querySelectorAll(POINTED_AT),
    ...part.querySelectorAll("[data-list] :focus-visible"),
    ...part.querySelectorAll("[data-list] details[open]"),
    ...(selected && part.contains(selected) ? [selected] : []),
    ...scrolledInto,
  ];
  return candidates.find(isInView);
}

/**
 * The button takes no click for a moment, since it may not be the one that the reader was aiming at.
 * @param {Element} button
 */
export function disableBriefly(button) {
  button.setAttribute("aria-disabled", "true");
  setTimeout(() => button.removeAttribute("aria-disabled"), DISABLED_MS);
}

/** @param {Element} button */
function appearance(button) {
  const { x, y } = button.getBoundingClientRect();
  return `${Math.round(x)} ${Math.round(y)} ${button.closest("form")?.getAttribute("action")} ${button.textContent}`;
}

/**
 * Changes the page into `fresh`. A list that the reader is busy with keeps its order, unless `catchesUp`.
 * @param {Document} fresh
 */
export function show(fresh, catchesUp = false) {
  const content = fresh.getElementById("page");
  if (!content) return;
  const anchor = catchesUp ? undefined : elementInUse(page);
  const top = anchor?.getBoundingClientRect().top ?? 0;
  const focused = document.activeElement;
  const focusedRow = focused?.closest("tr, .operation, .heading");
  const buttons = new Map([...page.querySelectorAll(ACTION_BUTTONS)].map((each) => [each, appearance(each)]));
  const held = catchesUp ? [] : [...page.querySelectorAll("[data-list]")].filter(elementInUse);

  morph(page, content, (list) => held.includes(list));

  if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
  const toFocus = focused?.isConnected ? focused : focusedRow?.querySelector("a, button");
  if (toFocus instanceof HTMLElement && toFocus !== document.activeElement) toFocus.focus({ preventScroll: true });
  for (const button of page.querySelectorAll(ACTION_BUTTONS)) {
    if (buttons.get(button) !== appearance(button)) disableBriefly(button);
  }
  loadOpenRows();
}

export async function refresh(catchesUp = false) {
  const turn = ++refreshes;
  const silence = setTimeout(() => document.body.classList.add("offline"), SILENCE_MS);
  const fresh = await fetchPage(location.href);
  clearTimeout(silence);
  document.body.classList.toggle("offline", !fresh);
  // A slow answer must not undo a later one.
  if (fresh && (turn === refreshes || catchesUp)) show(fresh, catchesUp);
}

export async function keepLive() {
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    const isWatched = !document.hidden && !document.body.classList.contains("paused");
    if (isWatched && page.querySelector("[data-live]")) await refresh().catch(reportError);
  }
}
