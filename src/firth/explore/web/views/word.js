// One word: the topics that it belongs to, and passages that show it in each of them.

import { h, later, note, own, section } from "firth/dom.js";
import { capital, counted, noun, percent, signed } from "firth/format.js";
import { cards, holdingNote } from "firth/parts/cards.js";
import { ranked, topicLink } from "firth/parts/labels.js";
import { link } from "firth/router.js";
import { add, app, fold } from "firth/state.js";

const N_TOPICS = 10,
  N_SENSES = 4,
  N_PASSAGES = 2,
  N_CANDIDATES = 6,
  LEAST_SENSE = 0.03;

export async function word(text) {
  const { word, count, topics } = await app.source.word(text ?? ""),
    isSigned = app.model.weights === "signed";
  const shown = fold(topics, add)
    .filter(([topic]) => !topic.hidden)
    .slice(0, N_TOPICS);
  const lines = shown.map(([topic, value]) => ({
    label: topicLink(topic),
    value,
    text: isSigned ? signed(value) : percent(value, 0),
  }));
  const senses = shown.filter(([, value], place) => place < N_SENSES && (isSigned || !place || value >= LEAST_SENSE));
  const meaning = isSigned
    ? "Its weight in each component."
    : `How its ${app.model.weights === "shares" ? "uses are" : "weight is"} divided among the topics.`;
  return h(
    ".page.narrow",
    h(
      "header.heading",
      h(".eyebrow", "Word", count !== null && ` · used ${counted(count, "time")}`),
      h("h1", { tabindex: -1 }, own(word)),
    ),
    h(
      ".word-view",
      section(
        `${capital(noun())}s`,
        lines.length ? [note(meaning), ranked(lines, ".of-topics")] : note(`It belongs to no ${noun()} that is shown.`),
        app.model.documents &&
          h("p.more", h("a", { href: link("search", null, { q: word }) }, "Search for this word →")),
      ),
      h(
        "div",
        app.model.documents?.hasTexts && senses.map(([topic, value]) => sense(word, topic, value < 0)),
        holdingNote(),
      ),
    ),
  );
}

function sense(word, topic, opposite) {
  return h(
    "section.sense",
    { "data-topic": topic.id },
    h("h2", "In ", topicLink(topic)),
    later(async () => {
      const { documents } = await app.source.documents({ word, topics: topic.members, opposite, n: N_CANDIDATES });
      // A component is an axis, to which a token does not belong as it does to a topic.
      const isSense = (id) => app.model.weights === "signed" || topic.members.includes(id);
      const isSought = (token) => token.word === word && isSense(token.topic);
      const fitting = documents.filter(({ tokens }) =>
        tokens.words.some((each, at) => each === word && isSense(tokens.topics[at])),
      );
      return fitting.length
        ? cards(fitting.slice(0, N_PASSAGES), { isSought, showsTopics: false })
        : note("No passage was found in which this is the word’s likeliest topic.");
    }),
  );
}
