// The source that asks `firth explore`.

import { Refusal } from "firth/dom.js";

const token = new URLSearchParams(location.search).get("token");

export class LiveSource {
  #parts = new Map();
  #merges = "";

  part(name) {
    if (!this.#parts.has(name)) {
      const answer = ask("part", { name });
      answer.catch(() => this.#parts.delete(name));
      this.#parts.set(name, answer);
    }
    return this.#parts.get(name);
  }

  topic = (topic) => ask("topic", { topic: topic.id });
  documents = (request) => ask("documents", request);
  document = (row) => ask("document", { row });
  word = (word) => ask("word", { word });
  infer = (text) => ask("infer", { text });
  neighbours = (word) => ask("neighbours", { word });
  analogy = (a, b, c) => ask("analogy", { a, b, c });
  change = async (step) => this.resume(await ask("change", { step }));
  undo = async () => this.resume(await ask("undo", {}));

  /** Parts do not depend on names or on what is hidden, but a merge changes them. */
  resume(curation) {
    const merges = JSON.stringify(curation.topics.map((topic) => topic.members));
    if (merges !== this.#merges) this.#parts.clear();
    this.#merges = merges;
    return curation;
  }

  warmUp() {}
}

async function ask(question, details) {
  const request = { method: "POST", headers: { "X-Firth-Token": token }, body: JSON.stringify(details) };
  const response = await fetch(`/api/${question}`, request).catch(() => {
    throw new Refusal("The explorer has stopped. Run firth explore again, and open the address that it prints.");
  });
  if (!response.ok) throw new Refusal(await response.text());
  const { answer, refusal } = await response.json();
  if (refusal) throw new Refusal(refusal);
  return answer;
}
