// One document of the corpus, or a text that the reader pastes.

import { Refusal, facts, h, heading, later, note, notice, own, refill, section } from "firth/dom.js";
import { counted, noun, whole } from "firth/format.js";
import { cards, documentName, metadataOf } from "firth/parts/cards.js";
import { filterFor } from "firth/parts/filters.js";
import { readingPane } from "firth/parts/reading.js";
import { link } from "firth/router.js";
import { app } from "firth/state.js";

const N_SIMILAR = 4,
  LONGEST_PASTE = 200_000;

export async function documentView(row) {
  if (!/^\d+$/.test(row)) throw new Refusal(`There is no document ${row}.`);
  const reading = await app.source.document(Number(row));
  const values = metadataOf(reading).map(([name, value, column]) => {
    const filter = filterFor(column, value);
    return [name, filter ? h("a", { href: link("documents", null, filter) }, own(value)) : own(value)];
  });
  const pane = readingPane(reading, values.length > 0 && section("Metadata", facts(values)));
  if (reading.nTokens)
    pane.append(
      section(
        "Similar documents",
        later(() => similar(reading.row)),
      ),
    );
  return h(
    ".page.narrow",
    h(
      "header.heading",
      h(".eyebrow", h("span", `Row ${reading.row} · ${counted(reading.nTokens, "token")}`), steps(reading.row)),
      h("h1", { tabindex: -1 }, own(documentName(reading))),
    ),
    pane,
  );
}

/** To the rows on either side, which for a paragraph are its context. A report of some documents may lack them. */
function steps(row) {
  const { documents, summary } = app.model;
  const step = (to, id, label) => to >= 0 && to < documents.nHeld && h("a", { href: link("document", to), id }, label);
  return (
    documents.nHeld === summary.n_documents &&
    h("span.steps", step(row - 1, "previous", "← Previous"), step(row + 1, "next", "Next →"))
  );
}

async function similar(like) {
  const { documents, total } = await app.source.documents({ like, n: N_SIMILAR });
  return [
    cards(documents),
    total > N_SIMILAR && h("p.more", h("a", { href: link("documents", null, { like }) }, "More like this →")),
  ];
}

// The text is kept out of the link, and so out of the browser's history.
let pasted = "";

export function paste() {
  const box = h(
    "textarea",
    { rows: 7, dir: "auto", "aria-label": "Text", placeholder: "Paste or type a text", required: true },
    pasted,
  );
  const result = h("div");
  function submit(event) {
    event?.preventDefault();
    pasted = box.value;
    refill(result, async () => {
      if (pasted.length > LONGEST_PASTE)
        throw new Refusal(
          `This takes ${counted(LONGEST_PASTE, "character")} at most. For longer texts, use firth infer.`,
        );
      const reading = await app.source.infer(pasted.toWellFormed());
      const isForeign = reading.nUnknown > 2 * reading.nTokens || !reading.nTokens;
      const known = `The model knows ${whole(reading.nTokens)} of the ${counted(reading.nTokens + reading.nUnknown, "word")} here, not counting stop words.`;
      return [
        isForeign
          ? notice(known, ` So the ${noun()}s say little. Is the text in another language, or on another subject?`)
          : note(known),
        readingPane(reading),
      ];
    });
  }
  if (pasted) submit();
  return h(
    ".page.narrow",
    heading("Try a text", h("p.lead", `See the ${noun()}s of a text that the model has not met. It is not stored.`)),
    h("form.paste", { onsubmit: submit }, box, h("button.primary", `Find its ${noun()}s`)),
    result,
  );
}
