// Where a topic is common: along a date or a number, and in each group. The intervals are those of firth.study.

import { button, fill, h, later, note, own, refill, section, select, table } from "firth/dom.js";
import { percent, signed, whole } from "firth/format.js";
import { chart } from "firth/parts/chart.js";
import { filterFor } from "firth/parts/filters.js";
import { link, remember } from "firth/router.js";
import { app, labelOf, sum } from "firth/state.js";

const GROUPS_AT_FIRST = 12;
// The chosen columns stay as the reader goes from topic to topic.
const chosen = {};
// The columns for which the reader has asked for all the documents, in place of a sample.
const inFull = new Set();
const measure = () => (app.model.weights === "signed" ? "Coordinate" : "Share");

export function overTime(topic, options) {
  const columns = compared()
    .filter(({ kind }) => kind === "number" || kind === "date")
    .sort((a, b) => b.isTime - a.isTime);
  return panel(topic, columns, "over", options);
}

export function byGroup(topic, options) {
  const isLong = (column) => column.values.length > 2 * GROUPS_AT_FIRST;
  return panel(
    topic,
    compared()
      .filter(({ kind }) => kind === "category")
      .sort((a, b) => isLong(a) - isLong(b)),
    "by",
    options,
  );
}

function compared() {
  const columns = app.model.columns.map((column, place) => ({ ...column, part: `shares/${place}` }));
  return columns.filter(({ part }) => app.model.parts.includes(part));
}

function panel(topic, columns, option, options) {
  if (!columns.length) return null;
  const named = (name) => columns.find((column) => column.name === name);
  const first = named(options[option]) ?? named(chosen[option]) ?? columns[0],
    body = h(".shares");
  function show(column) {
    const sampled = `sampled-${column.part}`;
    if (inFull.has(column.part) || !app.model.parts.includes(sampled))
      return refill(body, () => shares(topic, column, column.part));
    const useAll = () => (inFull.add(column.part), fill(body), show(column));
    return refill(body, async () => [
      note(
        "From a random sample, to be quick. ",
        button(`Use all ${whole(app.model.summary.n_documents)} documents`, useAll, { class: "quiet" }),
      ),
      await shares(topic, column, sampled),
    ]);
  }
  function choose({ target: { value } }) {
    chosen[option] = value;
    remember({ [option]: value });
    show(named(value));
  }
  const menu = select(
    columns.map(({ name }) => [name, name]),
    first.name,
    { "aria-label": option === "by" ? "Column of groups" : "Column of numbers or dates", onchange: choose },
  );
  return section([`${measure()} by `, columns.length > 1 ? menu : own(first.name)], show(first));
}

async function shares(topic, column, part) {
  const found = await app.source.part(part);
  if (found.refusal) return note(found.refusal);
  const listed = topic.listedAs.map((id) => found.topics[id]),
    [only] = listed;
  const rows = found.values.map((value, place) => {
    // Means add up in a merge, but intervals do not.
    const share = sum(listed.map((each) => each.share[place]));
    const [low, high] = listed.length === 1 ? [only.low[place], only.high[place]] : [null, null];
    return { topic: topic.id, label: labelOf(topic), value, share, low, high };
  });
  const title = `${measure()} of ${labelOf(topic)} by ${column.name}`,
    hollow = found.chart === "groups" && rows.some(({ low }) => low === null) && " A hollow dot has no interval.",
    about = [note(found.method, hollow), found.doubts.map((text) => h("p.flagged", h("span.flag", "caution"), " ", text))];
  if (found.chart !== "groups") return [chart(found.chart, rows, { title }), about, numbers(column, rows)];

  rows.sort((a, b) => b.share - a.share);
  const hrefOf = ({ value }) =>
    app.model.documents && link("documents", null, { topic: topic.id, ...filterFor(column, value) });
  const figure = h("div"),
    draw = (some, footer) => fill(figure, chart("groups", some, { title, hrefOf, footer }));
  if (rows.length <= GROUPS_AT_FIRST + 3) draw(rows);
  else
    draw(
      rows.slice(0, GROUPS_AT_FIRST),
      button(`Show all ${whole(rows.length)}`, () => draw(rows), { class: "quiet" }),
    );
  return [figure, about, numbers(column, rows)];
}

function numbers(column, rows) {
  const shown = (share) =>
    share === null ? "none" : app.model.weights === "signed" ? signed(share) : percent(share, 2);
  const place = (value) => own(typeof value === "number" ? String(Number(value.toPrecision(6))) : value);
  const body = h("div"),
    make = () =>
      table(
        [own(column.name), measure(), "From", "To"],
        rows.map((row) => [place(row.value), ...[row.share, row.low, row.high].map(shown)]),
      );
  return h("details", { ontoggle: () => fill(body, make()) }, h("summary", "The numbers"), body);
}

export function wordPaths(topic) {
  if (!app.model.parts.includes(`paths/${topic.id}`) || topic.listedAs.length > 1) return null;
  return section(
    "Words over time",
    note("The words whose probability in this topic changes most."),
    later(async () => {
      const rows = await app.source.part(`paths/${topic.id}`);
      return chart("word_paths", rows, { title: `Words of ${labelOf(topic)} over time` });
    }),
  );
}
