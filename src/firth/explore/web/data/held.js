// The documents that a report holds. A document's place among them is not its row in the corpus.

import { lexicon } from "firth/data/lexicon.js";
import { once, pairs, unpack, unpackMatrix, unpackRows } from "firth/data/unpack.js";
import { app } from "firth/state.js";

export const held = once(async () => {
  const [facts, mixtures, tokens] = await Promise.all([
    unpack("documents"),
    unpackMatrix("mixtures"),
    app.model.documents.hasTexts ? unpackRows("tokens", "gaps", "lengths", "words", "topics") : null,
  ]);
  return { ...facts, mixtures, tokens };
});

export async function textAt(place) {
  const { textsInPart } = await held();
  return (await unpack(`texts/${Math.floor(place / textsInPart)}`))[place % textsInPart];
}

export async function allTexts() {
  const { rows, textsInPart } = await held();
  const parts = Array.from({ length: Math.ceil(rows.length / textsInPart) }, (_, part) => unpack(`texts/${part}`));
  return (await Promise.all(parts)).flat();
}

/** The same shape as the server's readings. */
export async function reading(place) {
  const [all, { words }] = await Promise.all([held(), lexicon()]);
  const tokens = { starts: [], ends: [], words: [], topics: [] };
  if (all.tokens) {
    for (let at = all.tokens.starts[place], start = 0; at < all.tokens.starts[place + 1]; at++) {
      start += all.tokens.gaps[at];
      tokens.starts.push(start);
      tokens.ends.push(start + all.tokens.lengths[at]);
      tokens.words.push(words[all.tokens.words[at]]);
      tokens.topics.push(all.tokens.topics[at]);
    }
  }
  return {
    row: all.rows[place],
    id: all.ids[place],
    values: all.values.map((column) => column[place]),
    nTokens: all.nTokens[place],
    mixture: pairs(all.mixtures, place),
    text: all.tokens ? await textAt(place) : null,
    isCut: all.cut.includes(place),
    tokens,
  };
}
