// Changes a page into a fresh copy of itself in place, so that focus, selection, typed text and open rows survive.

/** The browser or the script sets these, so a fresh copy knows nothing of them. */
const OWN_ATTRIBUTES = ["open", "aria-busy", "aria-disabled", "data-edited", "data-unanswered"];

/**
 * A list that `isHeld` accepts keeps its items and their order. One that the fresh copy lacks is marked as gone,
 * and the list itself as behind.
 * @param {Node} old
 * @param {Node} fresh
 * @param {(list: Element) => boolean} isHeld
 */
export function morph(old, fresh, isHeld) {
  if (!(old instanceof Element && fresh instanceof Element)) {
    if (old.nodeValue !== fresh.nodeValue) old.nodeValue = fresh.nodeValue;
    return;
  }
  if (keepsItsState(old) || old.isEqualNode(fresh)) return;
  copyAttributes(old, fresh);
  const { pairs, unused } = pair(old, fresh);
  if (old.hasAttribute("data-list") && isHeld(old)) {
    const isSame = unused.length === 0 && pairs.every(({ kept }, position) => kept === old.childNodes[position]);
    old.toggleAttribute("data-behind", !isSame);
    for (const item of unused) if (item instanceof Element) item.setAttribute("data-gone", "");
  } else {
    arrange(old, pairs, unused);
  }
  for (const { child, kept } of pairs) if (kept) morph(kept, child, isHeld);
}

/**
 * A form that got no answer must be sent again as the same submission, and one that is being edited must still
 * say what its editor saw. A row's body has been loaded from another page.
 * @param {Element} element
 */
function keepsItsState(element) {
  return element.matches("[data-unanswered] > [type=hidden], [data-edited] > [name=seen], [data-loaded]");
}

/**
 * @param {Element} old
 * @param {Element} fresh
 */
function copyAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (OWN_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

/** @typedef {{ child: ChildNode, kept: ChildNode | undefined }} Pair */

/**
 * Finds for each fresh child the old one that it stands for: the next with the same tag and id.
 * @param {Element} old
 * @param {Element} fresh
 */
function pair(old, fresh) {
  const identity = (/** @type {Node} */ node) => `${node.nodeName}#${node instanceof Element ? node.getAttribute("id") : ""}`;
  /** @type {Map<string, ChildNode[]>} */
  const spare = new Map([...old.childNodes].map((child) => [identity(child), []]));
  for (const child of old.childNodes) spare.get(identity(child))?.push(child);
  const pairs = [...fresh.childNodes].map((child) => ({ child, kept: spare.get(identity(child))?.shift() }));
  return { pairs, unused: [...spare.values()].flat() };
}

/**
 * @param {Element} parent
 * @param {Pair[]} pairs
 * @param {ChildNode[]} unused
 */
function arrange(parent, pairs, unused) {
  // A long card leaves its middle rows out, but not one that is being read.
  const pinned = unused.filter((node) => node instanceof Element && node.matches("details[id][open]"));
  for (const node of unused) if (!pinned.includes(node)) node.remove();
  let next = parent.firstChild;
  for (const { child, kept } of pairs) {
    while (next && pinned.includes(next)) next = next.nextSibling;
    if (kept === next) next = next.nextSibling;
    else parent.insertBefore(kept ?? child, next);
  }
}
