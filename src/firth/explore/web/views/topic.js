// One topic: its words, its best documents, where it is common, and its relatives.

import { Refusal, h, later, note, notice, own, section } from "firth/dom.js";
import { capital, noun, percent } from "firth/format.js";
import { cards, holdingNote, showing } from "firth/parts/cards.js";
import { curationControls } from "firth/parts/curation.js";
import { ranked, topicLink } from "firth/parts/labels.js";
import { sidebar } from "firth/parts/sidebar.js";
import { link } from "firth/router.js";
import { app, titleOf, topicOf } from "firth/state.js";
import { flagsOf } from "firth/views/overview.js";
import { outcomeOf } from "firth/views/structure.js";
import { byGroup, overTime, wordPaths } from "firth/views/topic-shares.js";
import { topicWords } from "firth/views/topic-words.js";

const N_DOCUMENTS = 5,
  N_RELATED = 5;

export async function topic(id, options) {
  const topic = topicOf(Number(id ?? NaN));
  if (!topic) throw new Refusal(`There is no ${noun()} ${id}.`);
  const details = await app.source.topic(topic),
    related = relatedTo(topic, details);
  const ends =
    app.model.weights === "signed"
      ? [
          ["Documents at the positive end", false],
          ["Documents at the negative end", true],
        ]
      : [["Best documents", false]];
  return h(
    ".with-sidebar",
    sidebar(topic),
    h(
      ".page",
      header(topic, [...related.keys()]),
      h(
        ".topic",
        h("div", topicWords(topic, details, options), family(topic), related.size > 0 && relatives(related)),
        h(
          "div",
          overTime(topic, options),
          wordPaths(topic),
          ends.map(([title, opposite]) => bestDocuments(topic, title, opposite)),
          byGroup(topic, options),
          outcomeOf(topic),
        ),
      ),
    ),
  );
}

function header(topic, related) {
  const place = app.shown.indexOf(topic),
    [buttons, editor] = curationControls(topic, related);
  const step = (to, id, label) =>
    place >= 0 && app.shown[to] && h("a", { href: link("topic", app.shown[to].id), id }, label);
  const merged = topic.members.length > 1 && ` · merged from ${topic.members.join(", ")}`;
  return h(
    "header.heading",
    h(
      ".eyebrow",
      h("span", `${capital(noun())} ${topic.id} · ${percent(topic.share)} of ${app.model.shareOf}`, merged),
      h("span.steps", step(place - 1, "previous", "← Previous"), step(place + 1, "next", "Next →")),
    ),
    h(".title-row", h("h1", { tabindex: -1 }, own(titleOf(topic))), buttons),
    editor,
    topic.hidden && notice(`This ${noun()} is hidden: lists, charts and tables leave it out.`),
    topic.listedAs.length > 1 &&
      notice(
        "This merge is a preview. Its word weights are close, not exact, and it has no intervals until the changes are applied to the model.",
      ),
    later(async () =>
      (await flagsOf())
        .get(topic)
        ?.map(({ flag, reason }) =>
          h("p.flagged", h("span.flag", flag), " ", reason ?? "The reason is left out, as it may quote the documents."),
        ),
    ),
  );
}

function relatedTo(topic, { related }) {
  const found = new Map();
  for (const [id, likeness] of related) {
    const other = topicOf(id);
    if (other !== topic && !other.hidden && !found.has(other)) found.set(other, likeness);
  }
  return found;
}

function relatives(related) {
  const lines = [...related]
    .slice(0, N_RELATED)
    .map(([other, value]) => ({ label: topicLink(other), value, text: value.toFixed(2) }));
  return section(
    `Related ${noun()}s`,
    note("By the words they share, from 0 for none to 1 for all."),
    ranked(lines, ".of-topics", 1),
  );
}

function family(topic) {
  const { parents } = app.model;
  if (!parents) return null;
  const above = topicOf(parents[topic.id]),
    below = app.shown.filter((other) => topicOf(parents[other.id]) === topic);
  const list = (label, topics) =>
    topics.length > 0 && [
      note(label),
      h(
        "ul.plain",
        topics.map((each) => h("li", topicLink(each))),
      ),
    ];
  return section("In the tree", list("More general", above ? [above] : []), list("More particular", below));
}

function bestDocuments(topic, title, opposite) {
  if (!app.model.documents) return !opposite && section("Documents", holdingNote());
  return section(
    title,
    later(async () => {
      const { documents, total } = await app.source.documents({ topics: topic.members, opposite, n: N_DOCUMENTS });
      const more = link("documents", null, { topic: topic.id, end: opposite ? "negative" : null });
      return [
        total ? cards(documents, { ...showing(topic), showsTopics: false }) : note("There are none here."),
        total > N_DOCUMENTS && h("p.more", h("a", { href: more }, "More documents, with filters →")),
        !app.model.documents.hasTexts && holdingNote(),
      ];
    }),
  );
}
