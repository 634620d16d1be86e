// The map of topics and the graph of topics. Their places were found once; names, hiding and merges are applied here.

import { later, note } from "firth/dom.js";
import { cut } from "firth/format.js";
import { chart } from "firth/parts/chart.js";
import { link } from "firth/router.js";
import { app, labelOf, titleOf, topicOf } from "firth/state.js";

const LONGEST_CAPTION = 18;

export function topicMap(part, kind, title) {
  return later(async () => {
    const { rows, refusal } = await app.source.part(part);
    if (refusal) return note(refusal);
    const discs = discsOf(rows.filter((row) => !isEdge(row)));
    const hrefOf = (row) => !isEdge(row) && link("topic", row.topic);
    return chart(kind, [...discs.values(), ...edgesOf(rows, discs)], { title, hrefOf, fixed: true });
  }, ".map");
}

export const isEdge = (row) => Number.isInteger(row.other);

function discsOf(rows) {
  const discs = new Map();
  for (const row of rows) {
    const topic = topicOf(row.topic),
      larger = discs.get(topic);
    if (topic.hidden) continue;
    if (larger) {
      larger.radius = Math.hypot(larger.radius, row.radius);
      continue;
    }
    const isAsPlaced = row.caption === null || row.label === labelOf(topic);
    const caption = isAsPlaced ? row.caption : cut(titleOf(topic), LONGEST_CAPTION);
    discs.set(topic, { ...row, topic: topic.id, label: labelOf(topic), share: topic.share, caption });
  }
  return discs;
}

function edgesOf(rows, discs) {
  return rows.filter(isEdge).flatMap(({ topic, other, correlation }) => {
    const [a, b] = [topic, other].map((id) => discs.get(topicOf(id)));
    if (!a || !b || a === b) return [];
    return {
      topic: a.topic,
      other: b.topic,
      label: `${a.label} and ${b.label}`,
      x: a.x,
      y: a.y,
      x2: b.x,
      y2: b.y,
      correlation,
    };
  });
}
