// What every view reads: the model's opening facts, the source of its data, and its topics as they are now curated.
//
// A source, embedded or live, has these methods. All but `resume` and `warmUp` return promises.
//   part(name)                  something worked out in Python, as listed in model.parts
//   topic(topic)                its words, and the topics related to it
//   documents(request)          a page of readings, ranked and filtered; document(row) gives one
//   word(word)                  a word's weight in the fitted topics
//   change(step), undo()        the curation after it; resume(curation) is the one to start from
//   neighbours(word), analogy(a, b, c)
//   infer(text)                 live only
// Readings and words speak of fitted topics, which `fold` turns into the topics that are shown.

export const app = { model: null, source: null, topics: [], shown: [], nSteps: 0 };

let holders = new Map();

/** Each topic has an id, name, words, share, hidden, its fitted `members`, and the ids that parts list it under. */
export function setTopics({ topics, nSteps }) {
  app.topics = topics
    .map((topic) => ({ listedAs: [topic.id], ...topic }))
    .sort((a, b) => b.share - a.share || a.id - b.id);
  app.shown = app.topics.filter((topic) => !topic.hidden);
  app.nSteps = nSteps;
  holders = new Map(app.topics.flatMap((topic) => topic.members.map((member) => [member, topic])));
  dispatchEvent(new Event("curated"));
}

/** The topic that a fitted one is, or has been merged into. */
export const topicOf = (id) => holders.get(id);

export const titleOf = (topic) => topic.name ?? (topic.words.slice(0, 3).join(", ") || `Topic ${topic.id}`);
export const labelOf = (topic) => `${topic.id} · ${titleOf(topic)}`;

export const add = (a, b) => a + b;
export const sum = (numbers) => numbers.reduce(add, 0);

/** A document's weight on a merged topic. Similarities to clusters do not add up. */
export const together = (a, b) => (app.model.mergesByNearest ? Math.max(a, b) : a + b);

/** From [fitted id, weight] pairs to [topic, weight] pairs, the strongest first. */
export function fold(pairs, combine = together) {
  const weights = new Map();
  for (const [id, weight] of pairs) weights.set(topicOf(id), combine(weights.get(topicOf(id)) ?? 0, weight));
  return [...weights].sort((a, b) => Math.abs(b[1]) - Math.abs(a[1]));
}
