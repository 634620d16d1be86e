// Making a change, and the bar that says what has become of the changes.

import { Refusal, button, download, fill, h } from "firth/dom.js";
import { counted } from "firth/format.js";
import { redraw } from "firth/router.js";
import { app, setTopics } from "firth/state.js";

const bar = h(".changes", { role: "status", hidden: true });
let queue = Promise.resolve();

export function changesBar() {
  if (!app.model.live) report();
  return bar;
}

export const change = (step) => attempt(() => app.source.change(step));

/** Changes are made one at a time, in the order asked. */
function attempt(act) {
  show("Saving…").setAttribute("aria-busy", "true");
  queue = queue.then(async () => {
    try {
      setTopics(await act());
      report();
      await redraw();
    } catch (error) {
      if (!(error instanceof Refusal)) console.error(error);
      show(h("strong", "Not changed. "), error.message).append(button("Close", report));
    }
    bar.removeAttribute("aria-busy");
  });
  return queue;
}

function show(...message) {
  bar.hidden = false;
  bar.classList.remove("docked");
  return fill(bar, h("span", message));
}

function report() {
  const { live, file, command } = app.model,
    undo = button("Undo", () => attempt(app.source.undo), { id: "undo" });
  if (live) {
    show(`Saved. ${file} holds ${counted(app.nSteps, "change")}.`).append(
      undo,
      button("Close", () => (bar.hidden = true)),
    );
  } else {
    const how = h("small", "To keep changes in the model, download them and run ", h("code", command));
    // It is the only way to the download, so it leaves the reader's way but not the page.
    const dock = button("Later", () => bar.classList.add("docked"), { id: "later", title: "Move this to the foot" });
    show(`${counted(app.nSteps, "change")}, in this browser only. `, how).append(
      undo,
      dock,
      button("Download changes", save, { class: "primary" }),
    );
  }
  bar.hidden = !app.nSteps;
}

function save() {
  download("changes.json", new Blob([JSON.stringify(app.source.changes(), null, 1)], { type: "application/json" }));
}
