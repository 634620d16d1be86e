// Filtering and ranking a report's documents, as explore/finding.py does for the server.

import { allTexts, held, reading } from "firth/data/held.js";
import { lexicon, wordsIn } from "firth/data/lexicon.js";
import { nearness, relevance } from "firth/data/scores.js";
import { Refusal } from "firth/dom.js";
import { app, together } from "firth/state.js";

export async function findDocuments({ topics, opposite, word, query, like, filters = [], offset = 0, n }) {
  const known = await lexicon(),
    quoted = query?.match(/^["“](.+)["”]$/s)?.[1];
  const sought = query ? wordsIn(known, quoted ?? query) : [];
  const words = [...new Set(sought)].map((id) => known.words[id]);
  if (!app.model.documents) return { total: 0, words, documents: [] };

  const all = await held(),
    phrase = query && (quoted ?? (sought.length ? null : query));
  let places = [...all.rows.keys()].filter((place) => filters.every((filter) => passes(all, place, filter)));
  let scores = null,
    weights = null;
  if (word) places = holding(all, places, known.ids.get(word));
  if (phrase) {
    const texts = all.tokens ? await allTexts() : [],
      lower = phrase.toLowerCase();
    places = places.filter((place) => texts[place]?.toLowerCase().includes(lower));
  } else if (query) {
    scores = relevance(all, known, sought);
  } else if (topics) {
    weights = weightsOn(all.mixtures, topics);
    scores = opposite ? weights.map((weight) => -weight) : weights;
    // In a mixture of all topics, a weight that the report does not keep is small, not zero.
    if (app.model.weights !== "shares" || app.model.parents) places = places.filter((place) => scores[place] > 0);
  } else if (like !== undefined) {
    const own = all.rows.indexOf(like);
    if (own < 0) throw new Refusal("This report does not hold that document.");
    scores = nearness(all, own);
    places = places.filter((place) => place !== own);
  }
  if (scores) {
    const unranked = new Set(all.unranked);
    places = places.filter((place) => !unranked.has(place)).sort((a, b) => scores[b] - scores[a]);
  }
  const page = places
    .slice(offset, offset + n)
    .map(async (place) => ({ ...(await reading(place)), weight: weights?.[place] || null }));
  return { total: places.length, words, phrase, documents: await Promise.all(page) };
}

function passes(all, place, { column, test, value }) {
  const cell = all.values[column][place];
  if (cell === null) return false;
  if (test === "is") return cell === value;
  if (test === "has") return cell.toLowerCase().includes(value.toLowerCase());
  const [own, bound] =
    app.model.columns[column].kind === "date" ? [cell.slice(0, 10), value] : [Number(cell), Number(value)];
  return test === "from" ? own >= bound : own <= bound;
}

function holding({ tokens }, places, word) {
  return places.filter((place) =>
    tokens?.words.subarray(tokens.starts[place], tokens.starts[place + 1]).includes(word),
  );
}

function weightsOn({ starts, columns, values }, topics) {
  const weights = new Float32Array(starts.length - 1),
    isMember = new Uint8Array(app.model.fittedShares.length);
  for (const topic of topics) isMember[topic] = 1;
  for (let place = 0; place < weights.length; place++) {
    for (let at = starts[place]; at < starts[place + 1]; at++) {
      if (isMember[columns[at]]) weights[place] = together(weights[place], values[at]);
    }
  }
  return weights;
}
