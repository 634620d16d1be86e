// What only some models have: a graph, an outcome, classes of words, or a scree.

import { field, fill, h, heading, later, note, own, section, select, table } from "firth/dom.js";
import { decimal, percent } from "firth/format.js";
import { chart } from "firth/parts/chart.js";
import { chips, topicLink, wordLink } from "firth/parts/labels.js";
import { isEdge, topicMap } from "firth/parts/map.js";
import { link, remember } from "firth/router.js";
import { app, labelOf, sum, topicOf } from "firth/state.js";

const MOST_PAIRS = 25;
const toTopic = (row) => link("topic", row.topic);
const lead = (text) => h("p.lead", text);

export function graph() {
  const pairs = later(async () => {
    const edges = ((await app.source.part("graph")).rows ?? [])
      .filter(isEdge)
      .sort((a, b) => b.correlation - a.correlation);
    const rows = edges
      .map((edge) => [topicOf(edge.topic), topicOf(edge.other), edge.correlation])
      .filter(([a, b]) => a !== b && !a.hidden && !b.hidden);
    if (!rows.length) return note("No two topics go together clearly enough to be joined.");
    return table(
      ["Topics", "Correlation"],
      rows.slice(0, MOST_PAIRS).map(([a, b, value]) => [[topicLink(a), h("br"), topicLink(b)], value.toFixed(2)]),
    );
  });
  return h(
    ".page",
    heading(
      "Topics that occur together",
      lead(
        "Two topics are joined if documents use them together, with all other topics allowed for. A thicker line is a higher correlation.",
      ),
    ),
    h(
      ".beside",
      h("section.sticks", topicMap("graph", "graph", "Topics that occur together")),
      section("The closest pairs", pairs),
    ),
  );
}

/** A merged topic's weight is the mean of its members', by their shares. */
function weightRow(topic, { base, outcomes }, place) {
  const shares = topic.members.map((member) => app.model.fittedShares[member] + 1e-300),
    { name, weights } = outcomes[place];
  const weight = sum(topic.members.map((member, at) => shares[at] * weights[member])) / sum(shares);
  return { topic: topic.id, label: labelOf(topic), outcome: name, weight, base };
}

function meaning({ isNumber, base }) {
  return isNumber
    ? `The outcome expected of a document that is wholly in a topic. Bars start at ${decimal(base)}, the outcome expected of the whole corpus.`
    : "A topic with a positive weight makes the class likelier, and one with a negative weight less likely.";
}

export async function outcome(_, options) {
  const part = await app.source.part("weights"),
    body = h("div"),
    names = part.outcomes.map(({ name }) => name);
  function show(name) {
    const place = Math.max(0, names.indexOf(name));
    const rows = app.shown.map((topic) => weightRow(topic, part, place)).sort((a, b) => b.weight - a.weight);
    return fill(
      body,
      chart("weights", rows, { title: `Topics and ${names[place]}`, hrefOf: toTopic }),
      h(
        "details",
        h("summary", "The numbers"),
        table(
          ["Topic", "Weight"],
          rows.map((row) => [topicLink(topicOf(row.topic)), decimal(row.weight)]),
        ),
      ),
    );
  }
  const choose = ({ target: { value } }) => (remember({ class: value }), show(value));
  return h(
    ".page.narrow",
    heading(
      part.isNumber && names[0] !== "outcome" ? ["Topics and ", own(names[0])] : "Topics and the outcome",
      lead(meaning(part)),
    ),
    names.length > 1 &&
      h(
        ".tools",
        field(
          "Class",
          select(
            names.map((name) => [name, name]),
            options.class,
            { onchange: choose },
          ),
        ),
      ),
    show(options.class),
  );
}

export function outcomeOf(topic) {
  return (
    app.model.parts.includes("weights") &&
    section(
      "Outcome",
      later(async () => {
        const part = await app.source.part("weights");
        const rows = part.outcomes.map((_, place) => weightRow(topic, part, place)).sort((a, b) => b.weight - a.weight);
        return [note(meaning(part)), chart("topic_weights", rows, { title: `Outcome of ${labelOf(topic)}` })];
      }),
    )
  );
}

export async function classes() {
  const part = await app.source.part("classes");
  const rows = part.classes.map((each) =>
    h(
      "li",
      { "data-class": each.class },
      h(
        ".card-head",
        h("strong", `Class ${each.class}`),
        h("span.values", each.class === 0 && "the words of the topics"),
        h("span.figure", percent(each.share)),
      ),
      chips(each.words.map(wordLink)),
    ),
  );
  return h(
    ".page",
    heading(
      "Classes of words",
      lead(
        "Words that go by their place in the sentence, not by the subject, fall into classes. That keeps them out of the topics.",
      ),
    ),
    h(
      ".overview",
      section("Classes, with their shares of all tokens", h("ol.cards", rows)),
      h(
        "section.sticks",
        h("h2", "Which class follows which"),
        note("Area is probability."),
        chart("transitions", part.transitions, { title: "Which class follows which", fixed: true }),
      ),
    ),
  );
}

export async function scree() {
  const rows = (await app.source.part("scree")).map((row) => ({ ...row, label: labelOf(topicOf(row.topic)) }));
  return h(
    ".page.narrow",
    heading(
      "What each component explains",
      lead(
        `Together they explain ${percent(rows.at(-1).cumulative)} of ${app.model.shareOf}. Where the line flattens, further components add little.`,
      ),
    ),
    chart("scree", rows, { title: "What each component explains", hrefOf: toTopic }),
    table(
      ["Component", "Share", "With those before"],
      rows.map((row) => [topicLink(topicOf(row.topic)), percent(row.share, 2), percent(row.cumulative, 2)]),
    ),
  );
}
