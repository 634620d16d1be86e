// Neighbours and analogies among the word vectors that a report holds. They are of length 1, times `scale`.

import { indexWords, lookUp } from "firth/data/lexicon.js";
import { dense, once, pairs, times, unpack, unpackMatrix } from "firth/data/unpack.js";
import { Refusal } from "firth/dom.js";
import { app } from "firth/state.js";

const N_ANSWERS = 20;

const space = once(async () => {
  const [{ words, counts, scale }, matrix] = await Promise.all([unpack("words"), unpackMatrix("vectors")]);
  return { ...indexWords(words), counts, scale, matrix };
});

export async function neighbours(word) {
  const known = await space(),
    id = idOf(known, word);
  return { word: known.words[id], count: known.counts?.[id] ?? null, nearest: nearest(known, [[id, 1]]) };
}

export async function analogy(a, b, c) {
  const known = await space();
  return nearest(known, [
    [idOf(known, a), -1],
    [idOf(known, b), 1],
    [idOf(known, c), 1],
  ]);
}

function idOf(known, word) {
  const id = lookUp(known, word);
  if (id === undefined) throw new Refusal(`“${word}” is not among the words in this report.`);
  return id;
}

function nearest({ words, matrix, scale }, terms) {
  const entries = terms.flatMap(([id, sign]) => pairs(matrix, id).map(([column, value]) => [column, sign * value]));
  const target = dense(entries, app.model.vectors.dim),
    products = times(matrix, target);
  const length = Math.sqrt(target.reduce((total, value) => total + value * value, 0)) * scale || 1;
  const others = [...words.keys()].filter((id) => !terms.some(([own]) => own === id));
  return others
    .sort((a, b) => products[b] - products[a])
    .slice(0, N_ANSWERS)
    .map((id) => [words[id], products[id] / length]);
}
