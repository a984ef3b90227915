// Posts forms in place, and says how each ended. The server sees to it that a form acts once; see action.rs.

import { disableBriefly, page, parse, refresh, show } from "./live.js";

const TOAST_MS = 5000;

const toast = /** @type {HTMLElement} */ (document.getElementById("toast"));
let toastTimer = 0;

/**
 * Shows a toast. A busy one stays until the next replaces it.
 * @param {string} text
 * @param {"good" | "bad" | "busy"} tone
 */
export function say(text, tone = "good") {
  toast.textContent = text;
  toast.className = tone;
  clearTimeout(toastTimer);
  if (tone !== "busy") toastTimer = window.setTimeout(() => toast.replaceChildren(), TOAST_MS);
}

/**
 * Null when no answer came.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function send(form, button) {
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  form.setAttribute("data-unanswered", "");
  const response = await fetch(form.action, { method: "POST", body, redirect: "manual" }).catch(() => null);
  form.toggleAttribute("data-unanswered", !response);
  return response;
}

/**
 * A form of the console, which leaves its reader on the page.
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} button
 */
async function act(form, button) {
  if (form.dataset.busy) say(form.dataset.busy, "busy");
  const response = await send(form, button);
  if (!response) return say("The gateway did not answer. Sending the form again is safe.", "bad");
  const isDone = response.type === "opaqueredirect";
  const problem = isDone ? null : (await parse(response)).querySelector("[role=alert]");
  say(isDone ? (form.dataset.done ?? "") : (problem?.textContent ?? "It failed."), isDone ? "good" : "bad");
  if (isDone || response.status === 409) form.removeAttribute("data-edited");
  await refresh();
  // The fields follow the page again, as they did before they were typed in.
  if (isDone) form.reset();
}

/**
 * The card form, whose fields must outlast a mistake although the server never sends them back.
 * @param {HTMLFormElement} form
 */
async function pay(form) {
  const response = await send(form, null);
  if (!response) return form.submit();
  if (response.type === "opaqueredirect") {
    // A script cannot see where a redirect leads. A second post does nothing, and leads to the same place.
    Object.assign(document.body.appendChild(document.createElement("form")), { method: "post" }).submit();
    return;
  }
  show(await parse(response));
  /** @type {HTMLElement | null} */ (page.querySelector("[aria-invalid]"))?.focus();
}

/** @param {SubmitEvent} event */
export async function submit(event) {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement)) return;
  const isInPlace = form.matches("[data-done], [data-keeps-input]");
  const isRefused = form.hasAttribute("aria-busy") || submitter?.hasAttribute("aria-disabled");
  if (isInPlace || isRefused) event.preventDefault();
  if (isRefused && !form.hasAttribute("aria-busy") && form.dataset.done) {
    say("That button had only just moved or been used, so nothing was done.", "bad");
  }
  if (isRefused || !isInPlace) return;
  form.setAttribute("aria-busy", "true");
  try {
    await (form.dataset.done ? act(form, submitter) : pay(form));
  } finally {
    form.removeAttribute("aria-busy");
    form.querySelectorAll("button").forEach(disableBriefly);
  }
}
