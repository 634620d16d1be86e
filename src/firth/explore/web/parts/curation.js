// The buttons and forms that name, merge and hide a topic.

import { button, field, fill, h, later, own, select } from "firth/dom.js";
import { change } from "firth/parts/changes.js";
import { app, labelOf, topicOf } from "firth/state.js";

const LONGEST_NAME = 200;

export function curationControls(topic, related) {
  const place = h("div"),
    partners = partnersOf(topic, related);

  function opener(label, id, fields, stepOf, verb) {
    const opens = button(
      label,
      () => {
        const close = () => (fill(place), opens.focus());
        const submit = (event) => {
          event.preventDefault();
          const step = stepOf(new FormData(event.target).get("value"));
          close();
          if (step) change(step);
        };
        fill(
          place,
          h(
            "form.editor",
            { onsubmit: submit, onkeydown: (event) => event.key === "Escape" && close() },
            fields(),
            h("button.primary", verb),
            button("Cancel", close),
          ),
        );
        const control = place.querySelector("[name=value]");
        control.focus();
        control.select?.();
      },
      { id },
    );
    return opens;
  }

  function naming(typed) {
    const name =
      typed
        .toWellFormed()
        .replace(/[\s\p{Cc}]+/gu, " ")
        .trim() || null;
    return name !== topic.name && { action: "name", topic: topic.id, name };
  }

  const merging = (other) => ({ action: "merge", topics: [topic.id, Number(other)] });
  const choice = () =>
    field(
      "Merge with",
      select(
        partners.map((each) => [each.id, labelOf(each)]),
        null,
        { name: "value" },
      ),
    );
  const toggle = () => change({ action: topic.hidden ? "unhide" : "hide", topic: topic.id });
  const buttons = h(
    ".actions",
    opener("Rename", "rename", () => nameField(topic), naming, "Save name"),
    partners.length > 0 && opener("Merge", "merge", choice, merging, "Merge topics"),
    (topic.hidden || app.shown.length > 1) && button(topic.hidden ? "Show again" : "Hide", toggle, { id: "hide" }),
  );
  return [buttons, place];
}

function nameField(topic) {
  const input = h("input", {
    name: "value",
    value: topic.name ?? "",
    maxlength: LONGEST_NAME,
    dir: "auto",
    autocomplete: "off",
  });
  const suggestion = later(async () => {
    const name = (await app.source.part("names"))[topic.id].slice(0, LONGEST_NAME);
    return ["Suggestion: ", button(own(name), () => ((input.value = name), input.focus()), { class: "quiet" })];
  }, ".suggestion");
  return [field("Name", input), suggestion];
}

/** The topics that the library would merge with this one, the most alike first. */
function partnersOf(topic, related) {
  const { weights, parents } = app.model;
  if (weights === "signed" || topic.hidden) return [];
  const above = (each) => topicOf(parents[each.id]);
  const fits = (other) => !parents || above(other) === above(topic) || above(other) === topic || above(topic) === other;
  const inOrder = new Set([...related, ...app.shown.toSorted((a, b) => a.id - b.id)]);
  return [...inOrder].filter((other) => other !== topic && fits(other));
}
