// Topics from general to particular, in branches that fold.

import { button, h, heading, own } from "firth/dom.js";
import { percent } from "firth/format.js";
import { saveButtons } from "firth/parts/chart.js";
import { topicLink } from "firth/parts/labels.js";
import { app, labelOf, sum, topicOf } from "firth/state.js";

const OPEN_AT_FIRST = 40;
// Which branches the reader has opened or closed, kept for when they come back.
const opened = new Map();

export function tree() {
  const children = Map.groupBy(
      app.shown.toSorted((a, b) => a.id - b.id),
      shownParent,
    ),
    below = (topic) => children.get(topic) ?? [];
  const isOpen = (topic) => opened.get(topic.id) ?? (!shownParent(topic) || app.shown.length <= OPEN_AT_FIRST);
  const branchShare = (topic) => topic.share + sum(below(topic).map(branchShare));
  const setters = [];

  function branch(topic) {
    const list = below(topic).length > 0 && h("ul", below(topic).map(branch));
    const toggle = list
      ? button("", () => set(list.hidden), { class: "fold", "aria-label": `Topics under ${labelOf(topic)}` })
      : h("span.fold");
    function set(open) {
      opened.set(topic.id, open);
      list.hidden = !open;
      toggle.ariaExpanded = String(open);
    }
    if (list) (setters.push(set), set(isOpen(topic)));
    const words = (topic.name ? topic.words : topic.words.slice(3)).join(", ");
    return h(
      "li",
      { "data-topic": topic.id },
      h(".node", toggle, topicLink(topic), h("span.words", own(words)), h("span.figure", percent(branchShare(topic)))),
      list,
    );
  }

  const rowsOf = (topic, depth) => [
    { topic: topic.id, label: labelOf(topic), parent: shownParent(topic)?.id ?? null, depth, share: topic.share },
    ...(isOpen(topic) ? below(topic).flatMap((child) => rowsOf(child, depth + 1)) : []),
  ];
  const setAll = (open) => () => setters.forEach((set) => set(open));
  return h(
    ".page.narrow",
    heading(
      "Tree of topics",
      h(
        "p.lead",
        "Each document follows one path, from the general topic at the root to a particular one. A figure is the share of a topic with all that lie under it.",
      ),
    ),
    h(".tools", button("Open all", setAll(true)), button("Close all", setAll(false))),
    h("ul.tree", below(null).map(branch)),
    h(
      "p.end",
      saveButtons("tree", () => below(null).flatMap((root) => rowsOf(root, 0)), "Tree of topics"),
    ),
  );
}

function shownParent(topic) {
  const above = topicOf(app.model.parents[topic.id]) ?? null;
  return above?.hidden ? shownParent(above) : above;
}
