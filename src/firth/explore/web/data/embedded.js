// The source that reads what the report itself holds.

import { Draft } from "firth/data/draft.js";
import { findDocuments } from "firth/data/finding.js";
import { held, reading, textAt } from "firth/data/held.js";
import { lexicon, lookUp } from "firth/data/lexicon.js";
import { tfidfLengths } from "firth/data/scores.js";
import { pairs, unpack } from "firth/data/unpack.js";
import { analogy, neighbours } from "firth/data/vectors.js";
import { Refusal } from "firth/dom.js";
import { sum } from "firth/state.js";

export class EmbeddedSource {
  #model;
  #draft;

  constructor(model) {
    this.#model = model;
  }

  part = unpack;
  documents = findDocuments;
  neighbours = neighbours;
  analogy = analogy;
  change = async (step) => this.#draft.take(step);
  undo = async () => this.#draft.undo();
  changes = () => this.#draft.file();

  resume(curation) {
    this.#draft = new Draft(this.#model, curation);
    return this.#draft.curation();
  }

  async topic(topic) {
    const all = await unpack("topics"),
      listed = topic.listedAs.map((id) => all[id]);
    if (listed.length === 1) return listed[0];
    // A merge made in this page. Each word's weight comes from its parts in the members.
    const { ids, topics } = await lexicon();
    const candidates = new Map(listed.flatMap((each) => each.words).map(([word, , overall]) => [word, overall]));
    const words = [...candidates].map(([word, overall]) => {
      const parts = pairs(topics, ids.get(word)).filter(([id]) => topic.members.includes(id));
      return [word, (overall * sum(parts.map(([, part]) => part))) / (topic.share || 1), overall];
    });
    return { words, related: listed.flatMap((each) => each.related).sort((a, b) => b[1] - a[1]) };
  }

  async document(row) {
    const place = (await held()).rows.indexOf(row);
    if (place < 0) throw new Refusal("This report does not hold that document.");
    return reading(place);
  }

  async word(text) {
    const known = await lexicon(),
      id = lookUp(known, text);
    if (id === undefined) throw new Refusal(`“${text}” is not among the words in this report.`);
    return { word: known.words[id], count: known.counts?.[id] ?? null, topics: pairs(known.topics, id) };
  }

  /** Unpack what the first click will want, while the reader looks at the first view. */
  async warmUp() {
    const { vectors, documents } = this.#model;
    if (vectors) return;
    const [known, all] = await Promise.all([lexicon(), documents && held(), unpack("topics")]);
    setTimeout(() => known.keys());
    if (!documents?.hasTexts) return;
    setTimeout(() => tfidfLengths(all, known));
    // One part at a time, so that a click never waits behind them.
    for (let place = 0; place < all.rows.length; place += all.textsInPart) await textAt(place);
  }
}
