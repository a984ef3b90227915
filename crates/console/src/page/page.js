// Adds to pages that already work without it: live updates, copying, and forms that post in place.

import { say, submit } from "./forms.js";
import { keepLive, loadOpenRows, page, refresh } from "./live.js";

/** @param {HTMLElement} button */
async function copy(button) {
  const source = /** @type {HTMLElement} */ (document.getElementById(button.dataset.copy ?? ""));
  try {
    await navigator.clipboard.writeText(source.textContent ?? "");
    say(button.dataset.done ?? "");
  } catch {
    // Plain HTTP off localhost has no clipboard, so the text is left ready for Ctrl+C.
    getSelection()?.selectAllChildren(source);
  }
}

async function catchUp() {
  await refresh(true);
  scrollTo(0, 0);
}

page.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("button") : null;
  if (!button) return;
  // By the second click of a double click, another button may be under the pointer.
  if (event.detail > 1) event.preventDefault();
  else if (button.hasAttribute("data-pause")) document.body.classList.toggle("paused");
  else if (button.hasAttribute("data-catch-up")) catchUp();
  else if (button.hasAttribute("data-copy")) copy(button);
});

page.addEventListener("submit", submit);
page.addEventListener("toggle", loadOpenRows, { capture: true });

page.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) target.form?.setAttribute("data-edited", "");
});

document.addEventListener("keydown", (event) => {
  // A key that is held down would press whatever takes the focus next.
  if (event.key === "Enter" && event.repeat) event.preventDefault();
  const search = page.querySelector("input[type=search]");
  const typing = document.activeElement?.matches("input, select");
  if (event.key !== "/" || typing || !(search instanceof HTMLInputElement)) return;
  event.preventDefault();
  search.select();
});

keepLive();
