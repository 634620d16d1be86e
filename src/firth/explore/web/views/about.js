// How the model was made: its settings, how the texts were prepared, and its training.

import { facts, h, heading, later, note, own, section, table } from "firth/dom.js";
import { whole } from "firth/format.js";
import { holdingNote } from "firth/parts/cards.js";
import { chart } from "firth/parts/chart.js";
import { app } from "firth/state.js";

export function about() {
  const { settings, summary, parts, vectors } = app.model;
  const training =
    parts.includes("trace") &&
    section(
      "Training",
      note("A line that has levelled off shows that more passes would change little."),
      later(async () => chart("trace", await app.source.part("trace"), { title: "Training" })),
    );
  return h(
    ".page.narrow",
    heading("About this model"),
    h(
      ".halves",
      h("div", summary && corpus(summary), training, !vectors && holdingNote()),
      section("Settings", facts(settings.map(([name, value]) => [name, own(value)]))),
    ),
    note(
      "The charts are drawn by Vega and Vega-Lite, © University of Washington Interactive Data Lab, under the BSD 3-Clause licence.",
    ),
  );
}

function corpus({ n_documents, n_empty, n_tokens, n_words, removed, notes, warnings, files }) {
  return section(
    "The texts",
    facts([
      files.length > 0 && [
        "Read from",
        own(files.slice(0, 5).join(", ") + (files.length > 5 ? ` and ${whole(files.length - 5)} more` : "")),
      ],
      ["Documents", whole(n_documents) + (n_empty ? `, of which ${whole(n_empty)} have no known word` : "")],
      ["Tokens kept", whole(n_tokens)],
      ["Distinct words", whole(n_words)],
    ]),
    removed.length > 0 &&
      table(
        ["Removed by", "Words", "Tokens"],
        removed.map(([name, words, tokens]) => [name, whole(words), whole(tokens)]),
      ),
    h(
      "ul.remarks",
      notes.map((text) => h("li", text)),
      warnings.map((text) => h("li", h("strong", "Warning. "), text)),
    ),
  );
}
