// Chooses the source of data, and says which view answers which link.

import { EmbeddedSource } from "firth/data/embedded.js";
import { LiveSource } from "firth/data/live.js";
import { startRouter } from "firth/router.js";
import { drawShell } from "firth/shell.js";
import { app, setTopics } from "firth/state.js";
import { about } from "firth/views/about.js";
import { documentView, paste } from "firth/views/document.js";
import { documents } from "firth/views/documents.js";
import { overview } from "firth/views/overview.js";
import { classes, graph, outcome, scree } from "firth/views/structure.js";
import { topic } from "firth/views/topic.js";
import { tree } from "firth/views/tree.js";
import { analogy, neighbours, vocabulary } from "firth/views/vectors.js";
import { word } from "firth/views/word.js";

const model = JSON.parse(document.getElementById("opening").textContent);
app.model = model;
app.source = model.live ? new LiveSource() : new EmbeddedSource(model);

/** Each is [path, view, tab], if the model can show it. The first tab is the home. */
function topicViews() {
  const has = (part) => model.parts.includes(part);
  return [
    ["", overview, model.weights === "signed" ? "Components" : "Topics"],
    ["topic", topic],
    ["word", word],
    ["search", documents],
    model.documents && ["document", documentView],
    model.documents && ["documents", documents, "Documents"],
    has("graph") && ["graph", graph, "Graph"],
    model.parents && ["tree", tree, "Tree"],
    has("weights") && ["outcome", outcome, "Outcome"],
    has("classes") && ["classes", classes, "Classes"],
    has("scree") && ["scree", scree, "Scree"],
    model.live && ["try", paste, "Try a text"],
  ];
}

function vectorViews() {
  return [
    ["", vocabulary, "Words"],
    ["word", neighbours],
    ["search", neighbours],
    ["analogy", analogy, "Analogies"],
  ];
}

const views = [...(model.vectors ? vectorViews() : topicViews()), ["about", about, "About"]].filter(Boolean);
if (!model.vectors) setTopics(app.source.resume(model.curation));
drawShell(views.filter(([, , tab]) => tab));
await startRouter(new Map(views));
app.source.warmUp();
