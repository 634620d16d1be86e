// Filters on metadata. In a link they read is:party=Whig, from:year=1900, to:year=1950 or has:title=tax.

import { field, h, own, select } from "firth/dom.js";
import { cut } from "firth/format.js";
import { app } from "firth/state.js";

const TESTS = { category: ["is"], text: ["has"], number: ["from", "to"], date: ["from", "to"] };

export function filtersIn(options) {
  const all = app.model.columns.flatMap(({ name, kind }, column) =>
    TESTS[kind].map((test) => ({ column, test, value: options[`${test}:${name}`] })),
  );
  return all.filter(({ value }) => value);
}

/** The options that leave only the documents with this value, or null if a filter cannot say that. */
export function filterFor({ name, kind }, value) {
  return kind === "category" && value ? { [`is:${name}`]: value } : null;
}

export function filterFields(options) {
  const inUse = filtersIn(options).map(({ column }) => column);
  return app.model.columns.map((column, place) => {
    if (!column.isTelling && !inUse.includes(place)) return null;
    const named = (test) => ({ name: `${test}:${column.name}`, id: `filter-${place}-${test}` });
    const input = (test, more) => h("input", { ...named(test), value: options[named(test).name], ...more });
    if (column.kind === "category") {
      const choices = [["", "Any"], ...column.values.map((value) => [value, cut(value, 60)])];
      return field(own(column.name), select(choices, options[named("is").name] ?? "", named("is")));
    }
    if (column.kind === "text") return field(own(column.name), input("has", { placeholder: "Contains", dir: "auto" }));
    const bound = (test, placeholder) =>
      input(test, { type: column.kind, step: "any", placeholder, "aria-label": `${column.name} ${test}` });
    return h(
      ".field",
      h("span", own(column.name)),
      h(`.range.${column.kind}`, bound("from", column.least), "to", bound("to", column.most)),
    );
  });
}
