// The scores of topics/search.py, from the larger weights that a report keeps.

import { dense, pairs, times } from "firth/data/unpack.js";
import { app } from "firth/state.js";

const SMOOTHING = 0.01;

/** How like each document is to one of them. For mixtures this is in the order of the Hellinger distance. */
export function nearness({ mixtures }, place) {
  const own = dense(pairs(mixtures, place), app.model.fittedShares.length);
  return app.model.weights === "shares" ? times(mixtures, own.map(Math.sqrt), Math.sqrt) : cosines(mixtures, own);
}

/** How well each document answers a query: half by topics and half by TF-IDF. */
export function relevance(all, known, sought) {
  const byTopics = stretched((app.model.weights === "shares" ? likelihoods : topicCosines)(all, known, sought));
  if (!all.tokens) return byTopics;
  const query = dense(
    sought.map((id) => [id, known.rarities[id] ** 2]),
    known.words.length,
  );
  const counts = { starts: all.tokens.starts, columns: all.tokens.words, values: all.tokens.words };
  const sizes = tfidfLengths(all, known);
  const byWords = stretched(times(counts, query, () => 1).map((product, place) => product / (sizes[place] || 1)));
  return byTopics.map((score, place) => score + byWords[place]);
}

function likelihoods({ mixtures, rows }, known, sought) {
  const scores = new Float64Array(rows.length),
    shares = app.model.fittedShares;
  for (const id of sought) {
    // p(word | topic) / p(word) is p(topic | word) / p(topic).
    const lifts = dense(
      pairs(known.topics, id).map(([topic, part]) => [topic, part / (shares[topic] || 1)]),
      shares.length,
    );
    times(mixtures, lifts).forEach((lift, place) => (scores[place] += Math.log((1 - SMOOTHING) * lift + SMOOTHING)));
  }
  return scores;
}

function topicCosines({ mixtures }, known, sought) {
  return cosines(
    mixtures,
    dense(
      sought.flatMap((id) => pairs(known.topics, id)),
      app.model.fittedShares.length,
    ),
  );
}

function cosines(matrix, vector) {
  const squares = times(
    matrix,
    vector.map(() => 1),
    (value) => value * value,
  );
  return times(matrix, vector).map((product, row) => product / (Math.sqrt(squares[row]) || 1));
}

function stretched(scores) {
  const low = scores.reduce((a, b) => Math.min(a, b)),
    high = scores.reduce((a, b) => Math.max(a, b));
  return scores.map((score) => (score - low) / (high - low || 1));
}

let lengths;

export function tfidfLengths({ tokens: { starts, words }, rows }, { rarities }) {
  const counts = new Uint32Array(rarities.length);
  lengths ??= rows.map((_, place) => {
    let squares = 0;
    // One more of a word raises the square of its count by twice the count, and one.
    for (let at = starts[place]; at < starts[place + 1]; at++)
      squares += (2 * counts[words[at]]++ + 1) * rarities[words[at]] ** 2;
    for (let at = starts[place]; at < starts[place + 1]; at++) counts[words[at]] = 0;
    return Math.sqrt(squares);
  });
  return lengths;
}
