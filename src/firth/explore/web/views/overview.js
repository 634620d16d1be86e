// The first view: the corpus, its topics by share, and their map.

import { button, fill, h, heading, later, note, notice, own, section, select } from "firth/dom.js";
import { capital, counted, noun, percent } from "firth/format.js";
import { holdingNote } from "firth/parts/cards.js";
import { saveButtons } from "firth/parts/chart.js";
import { badge, meter } from "firth/parts/labels.js";
import { topicMap } from "firth/parts/map.js";
import { link, remember } from "firth/router.js";
import { app, labelOf, sum, titleOf, topicOf } from "firth/state.js";

const MOST_SAVED = 50;

export function overview(_, options) {
  const { title, summary, method } = app.model;
  const sizes = [
    counted(summary.n_documents, "document"),
    counted(summary.n_tokens, "token"),
    counted(summary.n_words, "distinct word"),
  ];
  const map = h(
    "section.sticks",
    h("h2", "Map"),
    note(`Neighbours have words in common, and area is share. Choose a ${noun()} to read it.`),
    topicMap("map", "topic_map", `Map of ${noun()}s`),
  );
  return h(
    ".page",
    heading(
      own(title),
      h(
        "p.lead",
        `${counted(app.shown.length, noun())} found by ${method} in ${sizes[0]}, with ${sizes[1]} of ${sizes[2]}.`,
      ),
      holdingNote(),
    ),
    summary.warnings.map((warning) => notice(h("strong", "Warning. "), warning)),
    h(".overview", topicList(options, map), map),
  );
}

function topicList(options, map) {
  const hidden = app.topics.filter((topic) => topic.hidden),
    rows = new Map(app.topics.map((topic) => [topic, row(topic)]));
  const list = h("ol.topics", { id: "topics" }),
    none = note(`No ${noun()} has that in its name or its first words.`);
  const find = h("input", {
    type: "search",
    value: options.find,
    placeholder: `Find a ${noun()}`,
    "aria-label": `Find a ${noun()}`,
    dir: "auto",
    oninput: update,
  });
  const order = select(
    [
      ["", "Largest first"],
      ["id", "By number"],
    ],
    options.order,
    { "aria-label": "Order", onchange: update },
  );

  function update(event) {
    const wanted = find.value.trim().toLowerCase();
    const found = app.shown.filter((topic) => matches(topic, wanted)).sort((a, b) => (order.value ? a.id - b.id : 0));
    fill(
      list,
      found.map((topic) => rows.get(topic)),
    );
    none.hidden = found.length > 0;
    if (event) remember({ find: find.value, order: order.value });
  }

  const flagging = later(async () => {
    for (const [topic, flags] of await flagsOf()) {
      rows
        .get(topic)
        .querySelector(".title")
        .append(...flags.map(({ flag, reason }) => h("span.flag", { title: reason }, flag)));
    }
  }, "span");
  const saved = () =>
    app.shown.slice(0, MOST_SAVED).map((topic) => ({ topic: topic.id, label: labelOf(topic), share: topic.share }));
  update();
  return section(
    `${capital(noun())}s`,
    note(`Each with its share of ${app.model.shareOf}.`, flagging),
    h(
      ".tools",
      find,
      order,
      button("Map", () => map.scrollIntoView(), { class: "narrow-only" }),
    ),
    list,
    none,
    h(
      "p.end",
      saveButtons(
        "shares",
        saved,
        app.shown.length > MOST_SAVED ? `The ${MOST_SAVED} largest ${noun()}s` : `${capital(noun())}s by share`,
      ),
    ),
    hidden.length > 0 &&
      h(
        "details",
        h(
          "summary",
          `${counted(hidden.length, `hidden ${noun()}`)}, with ${percent(sum(hidden.map((topic) => topic.share)))} of ${app.model.shareOf}`,
        ),
        h(
          "ol.topics",
          hidden.map((topic) => rows.get(topic)),
        ),
      ),
  );
}

function matches(topic, wanted) {
  return (
    String(topic.id) === wanted ||
    [topic.name ?? "", ...topic.words].some((text) => text.toLowerCase().includes(wanted))
  );
}

/** Each topic's flags. They say nothing of a merge that was made after they were raised. */
export async function flagsOf() {
  const found = new Map();
  for (const flag of await app.source.part("flags")) {
    const topic = topicOf(flag.topic);
    if (topic.listedAs.length === 1) found.set(topic, [...(found.get(topic) ?? []), flag]);
  }
  return found;
}

function row(topic) {
  const first = topic.name ? 0 : 3,
    words = topic.words.slice(first, topic.opposite?.length ? first + 3 : undefined).join(", ");
  return h(
    "li",
    { "data-topic": topic.id },
    h(
      "a",
      { href: link("topic", topic.id) },
      badge(topic),
      h("span.title", h("bdi.name", titleOf(topic))),
      h(
        "span.words",
        own(words),
        topic.opposite?.length > 0 && [h("em", " against "), own(topic.opposite.slice(0, 4).join(", "))],
      ),
      h("span.figure", percent(topic.share)),
      meter(topic.share / app.topics[0].share),
    ),
  );
}
