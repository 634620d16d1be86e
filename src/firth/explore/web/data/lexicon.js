// A report's words, and finding them in what the reader types. The model's own tokenizer is not at hand.

import { once, unpack, unpackMatrix } from "firth/data/unpack.js";

const UNSPACED = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Thai}]/u;
const LONGEST_TERM = 8;

export function keyOf(word) {
  return word
    .normalize("NFKC")
    .trim()
    .toLowerCase()
    .replaceAll("i̇", "i")
    .replaceAll("ß", "ss")
    .replaceAll("’", "'")
    .replace(/\s+/g, "_");
}

/** Words by their exact spelling, and by a looser key in which the earlier word wins. */
export function indexWords(words, spellings = []) {
  const ids = new Map(words.map((word, id) => [word, id]));
  const keys = once(() => new Map([...spellings, ...[...ids].reverse()].map(([word, id]) => [keyOf(word), id])));
  return { words, ids, keys };
}

export const lexicon = once(async () => {
  const [facts, topics] = await Promise.all([unpack("words"), unpackMatrix("word-topics")]);
  return { ...facts, ...indexWords(facts.words, facts.spellings), topics };
});

export const lookUp = (known, word) => known.ids.get(word) ?? known.keys().get(keyOf(word));

/** The ids of a query's words, taking the longest phrase or unspaced word at each place. */
export function wordsIn(known, query) {
  const runs = query.match(/[\p{L}\p{M}\p{N}_]+(?:['’.][\p{L}\p{M}\p{N}]+)*\.?/gu) ?? [];
  const find = (text) => lookUp(known, text) ?? lookUp(known, text.replace(/(['’]s)?\.?$/, ""));
  const spaced = longestMatches(runs, "_", find);
  const letters = spaced.missed.filter((run) => UNSPACED.test(run)).map((run) => [...run]);
  return [...spaced.found, ...letters.flatMap((run) => longestMatches(run, "", find).found)];
}

function longestMatches(pieces, joint, find) {
  const found = [],
    missed = [];
  for (let start = 0, size; start < pieces.length; start += size || 1) {
    let id;
    for (size = Math.min(LONGEST_TERM, pieces.length - start); size > 0; size--) {
      id = find(pieces.slice(start, start + size).join(joint));
      if (id !== undefined) break;
    }
    if (size) found.push(id);
    else missed.push(pieces[start]);
  }
  return { found, missed };
}
