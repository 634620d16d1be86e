// Documents, a page at a time: all of them, or those of a search, a topic or a likeness; with filters on metadata.

import { field, h, heading, note, own, section, select } from "firth/dom.js";
import { capital, counted, noun, whole } from "firth/format.js";
import { cards, holdingNote, showing } from "firth/parts/cards.js";
import { filterFields, filtersIn } from "firth/parts/filters.js";
import { chips, topicLink, wordLink } from "firth/parts/labels.js";
import { go, link, place } from "firth/router.js";
import { add, app, fold, labelOf, topicOf } from "firth/state.js";

const PAGE = 20,
  MOST_TOPICS = 8;

export async function documents(_, options) {
  const query = options.q || undefined,
    topic = query ? undefined : topicOf(Number(options.topic ?? NaN));
  const like = /^\d+$/.test(options.like) ? Number(options.like) : undefined;
  const page = Math.max(1, Math.floor(Math.min(Number(options.page), 1e9)) || 1),
    filters = filtersIn(options);
  const found = await app.source.documents({
    query,
    like,
    filters,
    topics: topic?.members,
    opposite: options.end === "negative",
    offset: (page - 1) * PAGE,
    n: PAGE,
  });
  const { path } = place(),
    to = (changes) => link(path, null, { ...options, page: null, ...changes });
  const passages = query
    ? { phrase: found.phrase, isSought: (token) => found.words.includes(token.word) }
    : topic && showing(topic);
  const title = query
    ? ["Search for “", own(query.replace(/^["“](.+)["”]$/s, "$1")), "”"]
    : like === undefined
      ? "Documents"
      : "Similar documents";
  return h(
    ".page",
    heading(title, holdingNote()),
    query && (await leads(query, found.words)),
    app.model.documents &&
      h(
        ".browse",
        controls(options, topic, filters, to),
        h(
          "section",
          { "aria-label": "Documents" },
          h("p.tally", { role: "status" }, tally(found, { query, topic, like, opposite: options.end === "negative" })),
          cards(found.documents, passages),
          pager(page, Math.ceil(found.total / PAGE), to),
        ),
      ),
  );
}

/** The query's words, and the topics that are named for it or that have much of one of its words. */
async function leads(query, words) {
  const entries = await Promise.all(words.slice(0, MOST_TOPICS).map((word) => app.source.word(word)));
  const homes = entries.flatMap(({ topics }) =>
    fold(topics, add).filter(([, part], _, all) => Math.abs(part) >= Math.abs(all[0][1]) / 3),
  );
  const named = app.shown.filter((topic) => topic.name?.toLowerCase().includes(query.toLowerCase()));
  const topics = [
    ...new Set([
      ...named,
      ...fold(
        homes.map(([topic, part]) => [topic.id, part]),
        add,
      ).map(([topic]) => topic),
    ]),
  ].filter((topic) => !topic.hidden);
  if (!words.length && !topics.length)
    return note("The model knows none of these words. It leaves out stop words and rare words.");
  return h(
    ".leads",
    words.length > 0 && section("Words", chips(words.map(wordLink))),
    topics.length > 0 && section(`${capital(noun())}s`, chips(topics.slice(0, MOST_TOPICS).map(topicLink))),
  );
}

function tally({ total, phrase }, { query, topic, like, opposite }) {
  const some = counted(total, "document");
  if (!total) return "No document matches.";
  if (phrase) return `${some} with exactly this text.`;
  if (query)
    return `${some} ranked by their words and ${noun()}s, the best first. For an exact phrase, put it in quotes.`;
  if (topic) return [`${some}, from the ${opposite ? "most negative" : "highest"} weight on `, topicLink(topic)];
  if (like !== undefined)
    return [`${some}, the most like `, h("a", { href: link("document", like) }, "this one"), " first."];
  return `${some}, in their original order.`;
}

function controls(options, topic, filters, to) {
  const topics = [...new Set([...app.shown, topic ?? app.shown[0]])].sort((a, b) => a.id - b.id);
  const choices = [["", "Original order"], ...topics.map((each) => [each.id, labelOf(each)])];
  const apply = (event) => {
    event.preventDefault();
    const href = to(Object.fromEntries(new FormData(form)));
    if (href !== location.hash) go(href);
  };
  // A date is whole, as far as the browser can tell, from the first digit of its year.
  const isTyping = ({ target }) => target.type === "date" && target.value < "1000" && target.value !== "";
  const form = h(
    "form",
    { onchange: (event) => isTyping(event) || apply(event), onsubmit: apply },
    !options.q &&
      !options.like &&
      field(`Rank by ${noun()}`, select(choices, topic?.id ?? "", { name: "topic", id: "rank" })),
    filterFields(options),
  );
  const cleared = Object.fromEntries(
    Object.keys(options)
      .filter((name) => name.includes(":"))
      .map((name) => [name, null]),
  );
  if (!form.children.length) return h("div");
  return h(
    "details.filters",
    { open: filters.length > 0 || matchMedia("(min-width: 800px)").matches },
    h("summary", "Filters"),
    form,
    filters.length > 0 && h("p", h("a", { href: to(cleared) }, "Clear the filters")),
  );
}

function pager(page, nPages, to) {
  if (nPages < 2 && page === 1) return null;
  const number = h("input", { type: "number", min: 1, max: nPages, value: page, "aria-label": "Page", required: true });
  const jump = (event) => (event.preventDefault(), go(to({ page: number.value })));
  return h(
    "nav.pager",
    { "aria-label": "Pages" },
    page > 1 ? h("a", { href: to({ page: Math.max(1, Math.min(page - 1, nPages)) }) }, "← Previous") : h("span"),
    h("form", { onsubmit: jump }, "Page ", number, ` of ${whole(nPages)}`),
    page < nPages ? h("a", { href: to({ page: page + 1 }) }, "Next →") : h("span"),
  );
}
