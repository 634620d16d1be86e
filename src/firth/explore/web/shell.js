// What stays on the page around the views: the title, the tabs, the search box and the state of the changes.

import { button, h, own } from "firth/dom.js";
import { changesBar } from "firth/parts/changes.js";
import { go, link, place } from "firth/router.js";
import { app } from "firth/state.js";

const TAB_OF = { topic: "", word: "", document: "documents", search: "documents" };

export function drawShell(views) {
  const { model } = app,
    main = document.getElementById("view");
  const tabs = new Map(views.map(([path, , label]) => [path, h("a", { href: link(path) }, label)]));
  const hint = model.vectors ? "Find a word" : "Search";
  const box = h("input", {
    type: "search",
    id: "search",
    placeholder: hint,
    "aria-label": hint,
    dir: "auto",
    autocomplete: "off",
  });

  function search(event) {
    event.preventDefault();
    const { path, options } = place(),
      kept = ["search", "documents"].includes(path) ? options : {};
    if (box.value.trim())
      go(link("search", null, { ...kept, q: box.value.trim(), page: null, topic: null, like: null }));
  }

  main.before(
    button("Skip to the content", () => main.querySelector("h1").focus(), { class: "skip" }),
    h(
      "header.top",
      h(
        ".bar",
        h("a.brand", { href: link("") }, own(model.title)),
        h("nav", { "aria-label": "Views" }, [...tabs.values()]),
        h("form", { role: "search", onsubmit: search }, box),
      ),
    ),
  );
  main.after(
    h(
      "footer",
      `Made with firth ${model.version}. `,
      model.live ? "Served from this computer only." : "This file works offline.",
    ),
  );
  if (!model.vectors) main.after(changesBar());

  addEventListener("arrived", () => {
    const { path, options } = place(),
      current = TAB_OF[path] ?? path;
    for (const [each, tab] of tabs) tab.ariaCurrent = each === current ? "page" : null;
    box.value = options.q ?? "";
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea, select")) return;
    event.preventDefault();
    box.focus();
  });
}
