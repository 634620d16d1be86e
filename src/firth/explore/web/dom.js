// Making elements. Strings only ever become text nodes or attribute values, so nothing a user wrote is read as markup.

/** h("a.card", {href, onclick}, ...children). Children that are null, false or undefined are left out. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  if (classes.length) element.className = classes.join(" ");
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) {
      if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
      else if (name === "style") element.style.cssText = value;
      else if (isPresent(value)) element.setAttribute(name, value === true ? "" : value);
    }
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (isPresent(child)) element.append(child);
  return element;
}

const isPresent = (value) => value !== null && value !== undefined && value !== false;

/** A user's words, whose direction must not disturb the line around them. */
export const own = (text) => h("bdi", text);

export const button = (label, onclick, attributes = {}) =>
  h("button", { type: "button", onclick, ...attributes }, label);
export const note = (...children) => h("p.note", children);
export const notice = (...children) => h("p.notice", children);
export const field = (label, ...controls) => h("label.field", h("span", label), controls);

export function section(title, ...children) {
  return h("section", h("h2", title), children);
}

export function heading(title, ...children) {
  return h("header.heading", h("h1", { tabindex: -1 }, title), children);
}

/** `options` are [value, label] pairs. */
export function select(options, chosen, attributes = {}) {
  const items = options.map(([value, label]) =>
    h("option", { value, selected: String(value) === String(chosen) }, label),
  );
  return h("select", attributes, items);
}

export function facts(pairs) {
  return h(
    "dl.facts",
    pairs.filter(Boolean).map(([name, value]) => h("div", h("dt", own(name)), h("dd", value))),
  );
}

export function table(headings, rows) {
  const head = h(
    "tr",
    headings.map((text) => h("th", { scope: "col" }, text)),
  );
  return h(
    ".scrolls",
    h(
      "table",
      h("thead", head),
      h(
        "tbody",
        rows.map((row) =>
          h(
            "tr",
            row.map((cell) => h("td", cell)),
          ),
        ),
      ),
    ),
  );
}

/** An element whose content comes when it is ready, so that the rest of a view need not wait. */
export function later(make, selector = "div") {
  return refill(h(selector), make);
}

const latest = new WeakMap();

/** Replace an element's content by what `make` gives, unless it has been asked for something newer meanwhile. */
export function refill(element, make) {
  const work = Promise.resolve().then(make).catch(apology);
  latest.set(element, work);
  element.setAttribute("aria-busy", "true");
  work.then((content) => {
    if (latest.get(element) !== work) return;
    fill(element, content).removeAttribute("aria-busy");
  });
  return element;
}

/** A fault that the reader can understand and cure, as opposed to one in this program. */
export class Refusal extends Error {}

export function apology(error) {
  if (!(error instanceof Refusal)) console.error(error);
  return h("p.notice", { role: "status" }, error.message);
}

export function download(name, blob) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** Resolves once the browser has drawn what is there now. A tab in the background draws nothing. */
export function afterPaint() {
  return new Promise((resolve) => (document.hidden ? resolve() : requestAnimationFrame(() => setTimeout(resolve))));
}
