// Changes made in a report. They show at once, wait in the browser's storage, and leave as a file for `firth curate`.
// The rules are those of topics/curation_steps.py, so that the file is never refused.

import { Refusal } from "firth/dom.js";

export class Draft {
  constructor(model, { topics }) {
    this.model = model;
    this.original = topics;
    this.key = `firth:${model.fingerprint}:${model.curationKey}`;
    try {
      this.#adopt(JSON.parse(localStorage.getItem(this.key)) ?? []);
    } catch {
      this.#adopt([]);
    }
  }

  curation = () => ({ topics: this.topics, nSteps: this.steps.length });
  file = () => ({ model: this.model.fingerprint, steps: this.steps });
  take = (step) => this.#keep([...this.steps, step]);
  undo = () => this.#keep(this.steps.slice(0, -1));

  #keep(steps) {
    this.#adopt(steps);
    try {
      localStorage.setItem(this.key, JSON.stringify(steps));
    } catch {
      // Without storage, the changes last until the tab is closed.
    }
    return this.curation();
  }

  #adopt(steps) {
    const topics = new Map(this.original.map((topic) => [topic.id, { ...topic, listedAs: [topic.id] }]));
    for (const step of steps) ACTIONS[step.action](topics, step);
    this.steps = steps;
    this.topics = [...topics.values()];
  }
}

const ACTIONS = {
  name(topics, { topic, name }) {
    topics.get(topic).name = name;
  },
  hide(topics, { topic }) {
    if ([...topics.values()].filter((each) => !each.hidden).length === 1)
      throw new Refusal("The last topic cannot be hidden.");
    topics.get(topic).hidden = true;
  },
  unhide(topics, { topic }) {
    topics.get(topic).hidden = false;
  },
  merge(topics, step) {
    const [first, ...rest] = step.topics.toSorted((a, b) => a - b).map((id) => topics.get(id));
    for (const other of rest) {
      first.name ??= other.name;
      first.members = [...first.members, ...other.members].sort((a, b) => a - b);
      first.listedAs = [...first.listedAs, ...other.listedAs];
      first.words = [...new Set(first.words.flatMap((word, place) => [word, other.words[place] ?? word]))].slice(0, 10);
      first.share += other.share;
      topics.delete(other.id);
    }
  },
};
