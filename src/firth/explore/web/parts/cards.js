// Documents in a list: each with its id, a little metadata, a passage and its main topics.

import { h, note, own } from "firth/dom.js";
import { cut, noun, weight, whole } from "firth/format.js";
import { topicLink } from "firth/parts/labels.js";
import { occurrences, passage, tokensOf } from "firth/parts/text.js";
import { link } from "firth/router.js";
import { app, fold } from "firth/state.js";

/** An id that is only a number says little alone. */
export const documentName = ({ id }) => (/^\d*$/.test(id) ? `Document ${id}` : id);

/**
 * A passage is chosen for its `phrase`, or for the tokens that `isSought`: by default, those of the document's own main
 * topic. The phrase is marked, or those of the tokens that `isMarked`, which then come first.
 */
export function cards(readings, { phrase = null, isSought = null, isMarked = isSought, showsTopics = true } = {}) {
  return h(
    "ol.cards",
    readings.map((reading) => {
      const { text } = reading,
        topics = fold(reading.mixture).filter(([topic]) => !topic.hidden);
      const tokens = !text ? [] : phrase ? occurrences(text, phrase) : tokensOf(reading);
      const sought = phrase
        ? tokens
        : tokens.filter(isSought ?? ((token) => topics[0]?.[0].members.includes(token.topic)));
      const hits = phrase ? tokens : isMarked ? sought.filter(isMarked) : [];
      const main = topics.slice(0, 3).filter(([, each]) => Math.abs(each) >= Math.abs(topics[0][1]) / 4);
      return h(
        "li",
        { "data-row": reading.row },
        h(
          ".card-head",
          h("a", { href: link("document", reading.row) }, own(documentName(reading))),
          h(
            "span.values",
            brief(reading).map(([name, value]) => h("span", { title: name }, own(cut(value, 40)))),
          ),
          Number.isFinite(reading.weight) &&
            h("span.figure", { title: `Weight of this ${noun()} in the document` }, weight(reading.weight)),
        ),
        text?.trim()
          ? passage(text, hits.length ? hits : sought, hits)
          : text !== null && note("This document is empty."),
        showsTopics &&
          reading.nTokens > 0 &&
          h(
            ".card-topics",
            main.map(([topic, each]) => h("span", topicLink(topic), " ", h("span.figure", weight(each)))),
          ),
      );
    }),
  );
}

/** For passages that show a topic. With all its words marked, a good document would be hard to read. */
export function showing(topic) {
  const listed = [...topic.words, ...(topic.opposite ?? [])];
  return { isSought: (token) => topic.members.includes(token.topic), isMarked: (token) => listed.includes(token.word) };
}

export function metadataOf({ values }) {
  return app.model.columns
    .map((column, place) => [column.name, values[place], column])
    .filter(([, value]) => value !== null);
}

const brief = (reading) =>
  metadataOf(reading)
    .filter(([, , column]) => column.isTelling)
    .slice(0, 4);

/** Which documents this page can show, where that is not all of them. */
export function holdingNote() {
  const { documents, summary } = app.model;
  if (!documents)
    return note("This report leaves out the documents, their ids and their metadata. Its statistics cover them all.");
  const { nHeld, nBest, nRandom, hasTexts } = documents;
  const best = nBest
    ? `the ${nBest === 1 ? "best" : `${nBest} best`} for each ${noun()}`
    : `the best for the larger ${noun()}s`;
  return [
    !hasTexts &&
      note(
        "This model holds no texts, so documents appear by their ids and cannot be read. It was fitted on counts or tokens, or saved without its documents.",
      ),
    nHeld < summary.n_documents &&
      note(
        `This report holds ${whole(nHeld)} of the ${whole(summary.n_documents)} documents: ${best}`,
        nRandom ? `, and ${whole(nRandom)} drawn at random.` : ".",
        " Shares and intervals cover them all.",
      ),
  ];
}
