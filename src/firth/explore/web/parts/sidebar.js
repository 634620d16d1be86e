// The list of topics beside a topic. It is made once, so it keeps its place while the reader goes down it.

import { h } from "firth/dom.js";
import { topicName } from "firth/parts/labels.js";
import { link } from "firth/router.js";
import { app } from "firth/state.js";

let list = null,
  links,
  top = 0;
addEventListener("curated", () => (list = null));

export function sidebar(current) {
  if (!list) {
    links = new Map(
      app.shown.map((topic) => [topic, h("a", { href: link("topic", topic.id), tabindex: -1 }, topicName(topic))]),
    );
    list = h(
      "nav.sidebar",
      { "aria-label": "All topics", tabindex: -1, onscroll: (event) => (top = event.target.scrollTop) },
      [...links.values()],
    );
  }
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const chosen = links.get(current),
    shown = list,
    before = top;
  chosen?.setAttribute("aria-current", "page");
  requestAnimationFrame(() => {
    const at = chosen?.offsetTop ?? before,
      isInSight = at >= before && at + 30 <= before + shown.clientHeight;
    shown.scrollTop = isInSight ? before : at - shown.clientHeight / 3;
  });
  return list;
}
