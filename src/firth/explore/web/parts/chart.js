// Draws the Vega-Lite specs of firth.plot, with the page's own rows in them, and saves them as pictures.

import { once } from "firth/data/unpack.js";
import { afterPaint, button, download, fill, h, later, own } from "firth/dom.js";
import { app } from "firth/state.js";

// The interpreter (`ast`) spares the page `eval`, which its Content-Security-Policy forbids.
// Log level 1 is errors only, because Vega warns of what is usual here, such as a layer with no rows.
const OPTIONS = {
  mode: "vega-lite",
  renderer: "svg",
  ast: true,
  actions: false,
  defaultStyle: false,
  hover: false,
  logLevel: 1,
};
const tip = h(".tip", { role: "tooltip", hidden: true });
const drawn = new Map();

const loadVega = once(async () => {
  // From a blob, the browser compiles the script beside the page's own work and not in the way of it.
  const src = URL.createObjectURL(new Blob([await app.source.part("vega")], { type: "text/javascript;charset=utf-8" }));
  await new Promise((onload, onerror) => document.head.append(h("script", { src, onload, onerror })));
  document.body.append(tip);
  addEventListener("hashchange", () => (tip.hidden = true));
});

/**
 * A figure of the kind named. `hrefOf(row)` makes its marks lead somewhere.
 * A chart is fitted to the width of its place, unless it is `fixed`, as maps are; then it is scaled.
 */
export function chart(kind, rows, { title, hrefOf, fixed = false, footer }) {
  const canvas = later(
    async () => {
      await afterPaint();
      const spec = await specOf(kind, rows, matchMedia("(prefers-color-scheme: dark)").matches);
      if (!canvas.isConnected) return null;
      Object.assign(spec.config, { background: "transparent", padding: 4, font: getComputedStyle(canvas).fontFamily });
      const size = fixed ? {} : { width: canvas.clientWidth, autosize: { type: "fit-x", contains: "padding" } };
      const patch = (compiled) => ({ ...compiled, ...size });
      const target = h("div"),
        { view } = await vegaEmbed(target, spec, { ...OPTIONS, patch, tooltip: showTip });
      if (hrefOf) followClicks(view, target, hrefOf);
      releaseOthers();
      drawn.set(canvas, view);
      return target;
    },
    `.canvas.${fixed ? "fixed" : "fitted"}`,
  );
  return h(
    "figure",
    { "aria-label": title, "data-chart": kind },
    canvas,
    h(
      "figcaption",
      footer ?? h("span"),
      saveButtons(kind, () => rows, title),
    ),
  );
}

/** For a chart, or for a list of links that stands in its place. Pictures are always on white. */
export function saveButtons(kind, getRows, title) {
  async function save(format) {
    const spec = { ...(await specOf(kind, getRows(), false)), title: { text: printable(title), limit: 700 } };
    const { view } = await vegaEmbed(h("div"), spec, { ...OPTIONS, tooltip: false });
    const blob =
      format === "svg"
        ? new Blob([await view.toSVG()], { type: "image/svg+xml" })
        : await view.toCanvas(2).then((canvas) => new Promise((resolve) => canvas.toBlob(resolve)));
    view.finalize();
    download(
      `${title
        .toLowerCase()
        .match(/[\p{L}\p{M}\p{N}]+/gu)
        .join("-")
        .slice(0, 60)}.${format}`,
      blob,
    );
  }
  const buttons = ["svg", "png"].map((format) => {
    const name = format.toUpperCase();
    return button(name, () => save(format), { class: "quiet", "aria-label": `Save as ${name}: ${title}` });
  });
  return h("span.save", "Save chart", buttons);
}

async function specOf(kind, rows, dark) {
  const [spec, looks] = await Promise.all([app.source.part(`spec/${kind}`), app.source.part("looks"), loadVega()]);
  const clean = rows.map((row) =>
    Object.fromEntries(Object.entries(row).map(([name, value]) => [name, printable(value)])),
  );
  return { ...structuredClone({ ...spec, config: looks[dark ? "dark" : "light"] }), datasets: { rows: clean } };
}

/** SVG cannot hold control characters. */
const printable = (value) => (typeof value === "string" ? value.replace(/[\p{Cc}\uFFFE\uFFFF]/gu, " ") : value);

function followClicks(view, target, hrefOf) {
  const hrefAt = (item) => item?.datum && item.mark.role === "mark" && hrefOf(item.datum);
  view.addEventListener("pointermove", (_, item) => target.classList.toggle("leads-on", Boolean(hrefAt(item))));
  view.addEventListener("click", (_, item) => hrefAt(item) && (location.hash = hrefAt(item)));
}

function showTip(_handler, event, _item, values) {
  tip.hidden = !values;
  if (!values) return;
  fill(
    tip,
    Object.entries(values).map(([name, value]) => h("div", h("span", name), own(String(value)))),
  );
  tip.style.left = `${Math.max(4, Math.min(event.clientX + 14, innerWidth - tip.offsetWidth - 8))}px`;
  tip.style.top = `${Math.min(event.clientY + 16, innerHeight - tip.offsetHeight - 8)}px`;
}

function releaseOthers() {
  for (const [canvas, view] of drawn) {
    if (canvas.isConnected) continue;
    view.finalize();
    drawn.delete(canvas);
  }
}
