// Word vectors: their map, a word's neighbours, and analogies.

import { h, heading, later, note, own, section } from "firth/dom.js";
import { counted, whole } from "firth/format.js";
import { chart } from "firth/parts/chart.js";
import { chips, ranked, wordLink } from "firth/parts/labels.js";
import { go, link } from "firth/router.js";
import { app } from "firth/state.js";

const N_LISTED = 60;

export function vocabulary() {
  const { title, vectors } = app.model,
    start = later(async () => chips((await app.source.part("map")).slice(0, N_LISTED).map(({ word }) => wordLink(word))));
  return h(
    ".page",
    heading(
      own(title),
      h(
        "p.lead",
        `${counted(vectors.nWords, "word")}, each a vector of ${counted(vectors.dim, "number")}. Words that keep the same company have like vectors.`,
      ),
      heldNote(),
    ),
    h(
      ".beside",
      section("Map of common words", wordMap("map", "Map of words")),
      section("Start from a word", note("Choose one of these, or find any word with the search box."), start),
    ),
  );
}

function heldNote() {
  const { nWords, nHeld } = app.model.vectors;
  return (
    nHeld < nWords &&
    note(
      `This report holds the first ${whole(nHeld)} of the ${whole(nWords)} words, which in firth’s own vectors are the commonest. Neighbours are found among those.`,
    )
  );
}

function wordMap(part, title) {
  return later(
    async () =>
      chart("word_map", await app.source.part(part), { title, hrefOf: (row) => link("word", row.word), fixed: true }),
    ".map",
  );
}

const cosines = (nearest) =>
  ranked(
    nearest.map(([word, value]) => ({ label: wordLink(word), value, text: value.toFixed(2) })),
    ".of-words",
    1,
  );

export async function neighbours(subject, options) {
  const { word, count, nearest, map } = await app.source.neighbours(subject ?? options.q ?? ""),
    title = `Neighbours of ${word}`;
  return h(
    ".page.narrow",
    h(
      "header.heading",
      h(".eyebrow", "Word", count !== null && ` · used ${counted(count, "time")}`),
      h("h1", { tabindex: -1 }, own(word)),
      heldNote(),
    ),
    h(
      ".topic",
      section(
        "Nearest words",
        note("By the cosine between their vectors."),
        cosines(nearest),
        h("p.more", h("a", { href: link("analogy", null, { a: word }) }, "Start an analogy from this word →")),
      ),
      map &&
        section(
          "Its neighbourhood",
          chart("word_map", map, { title, hrefOf: (row) => link("word", row.word), fixed: true }),
        ),
    ),
  );
}

export function analogy(_, options) {
  const { a, b, c } = options,
    examples = { a: "man", b: "king", c: "woman" };
  const box = (name, label) =>
    h("input", {
      name,
      id: `word-${name}`,
      value: options[name],
      placeholder: examples[name],
      "aria-label": label,
      dir: "auto",
      required: true,
      autocapitalize: "off",
    });
  function submit(event) {
    event.preventDefault();
    go(
      link(
        "analogy",
        null,
        Object.fromEntries([...new FormData(event.target)].map(([name, word]) => [name, word.trim()])),
      ),
    );
  }
  return h(
    ".page.narrow",
    heading("Analogies", h("p.lead", "Take the step from one word to another, and make it from a third."), heldNote()),
    h(
      "form.analogy",
      { onsubmit: submit },
      box("a", "First word"),
      "is to",
      box("b", "Second word"),
      "as",
      box("c", "Third word"),
      "is to",
      h("button.primary", "Find"),
    ),
    a &&
      b &&
      c &&
      h(
        "section.answers",
        h("h2", "Best answers"),
        later(async () => [
          note("By their cosine with the second word, less the first, plus the third."),
          cosines(await app.source.analogy(a, b, c)),
        ]),
      ),
  );
}
