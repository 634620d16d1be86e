// Each view has a link after the #, such as #/topic/3?by=year, so Back, Reload and bookmarks work from a file too.

import { Refusal, afterPaint, apology, fill, h, heading } from "firth/dom.js";
import { app } from "firth/state.js";

const main = document.getElementById("view");
const scrolled = new Map();
let views,
  entry,
  turn = 0;

/** link("topic", 3, {by: "year"}). Options that are empty are left out. */
export function link(path, subject = null, options = {}) {
  const given = Object.entries(options).filter(([, value]) => value !== null && value !== undefined && value !== "");
  const query = String(new URLSearchParams(given));
  return `#/${path}${subject === null ? "" : `/${encodeURIComponent(subject)}`}${query && "?"}${query}`;
}

export function place() {
  const [, path = "", subject, query] = location.hash.match(/^#\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/) ?? [];
  // Unlike decodeURIComponent, this takes a link that was cut short in the middle of a character.
  const decoded = subject === undefined ? null : new URLSearchParams(`s=${subject.replaceAll("+", "%2B")}`).get("s");
  return { path, subject: decoded, options: Object.fromEntries(new URLSearchParams(query)) };
}

export function go(href) {
  if (href === location.hash) redraw();
  else location.hash = href;
}

/** Put a control's setting into the link, with no new step for Back. */
export function remember(changes) {
  const { path, subject, options } = place();
  history.replaceState(history.state, "", link(path, subject, { ...options, ...changes }));
}

export function startRouter(table) {
  views = table;
  history.scrollRestoration = "manual";
  addEventListener("hashchange", arrive);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", redraw);
  return arrive().then(afterPaint);
}

async function arrive(event) {
  scrolled.set(entry, scrollY);
  if (!history.state) history.replaceState({ entry: Math.random() }, "");
  entry = history.state.entry;
  if (await draw(scrolled.get(entry) ?? 0, Boolean(event))) dispatchEvent(new Event("arrived"));
}

export const redraw = () => draw(scrollY, true);

async function draw(top, movesFocus) {
  const mine = ++turn,
    { path, subject, options } = place();
  main.setAttribute("aria-busy", "true");
  let content;
  try {
    if (!views.has(path)) throw new Refusal("This model has no such view.");
    content = await views.get(path)(subject, options);
  } catch (error) {
    content = h(
      ".page",
      heading("Nothing to show"),
      apology(error),
      h("p", h("a", { href: link("") }, "Back to the start")),
    );
  }
  if (mine !== turn) return false;
  const focused = main.contains(document.activeElement) && document.activeElement.id;
  fill(main, content).removeAttribute("aria-busy");
  const title = main.querySelector("h1");
  document.title = path ? `${title.textContent} – ${app.model.title}` : app.model.title;
  // Parts of the view may still be on their way, and the page must be tall enough to return to the same place.
  main.style.minHeight = top ? `${top + innerHeight - main.offsetTop}px` : "";
  scrollTo(0, top);
  if (movesFocus) ((focused && document.getElementById(focused)) || title).focus({ preventScroll: true });
  return true;
}
