// The page that the server gives, and the offline page of one picture. site/main.ts is the browser build's.

import type { Embedded } from "./answers";
import { liveViewer, showViewer } from "./app";
import { messageOf } from "./dom";
import { embedded } from "./embedded";
import { dropped } from "./files";
import { gunzip } from "./gunzip";
import { server, upload } from "./server";
import { navigate, onDrop, validated } from "./session";
import { stateOf } from "./state";
import { showError, toast } from "./toast";
import { Viewer } from "./viewer";

async function startOffline(given: Embedded | string): Promise<void> {
  const data: Embedded = typeof given === "string" ? await gunzip(given).json() : given;
  const source = embedded(data);
  const session = await source.ask("session", {});
  const { pick, expand } = stateOf(location.hash);
  const state = validated({ ...stateOf(""), pick, expand, mode: data.changes ? "merged" : "graph" }, session);
  await showViewer(new Viewer(source, session, state, data.dark));
}

async function startServed(): Promise<void> {
  let state = location.hash ? stateOf(location.hash) : undefined;
  const session = await server.ask("session", { drop: state?.drop }).catch((error: unknown) => {
    if (state?.drop === undefined) throw error;
    showError(messageOf(error));
    state = undefined;
    return server.ask("session", {});
  });
  const viewer = liveViewer(server, session, state);
  onDrop((transfer) => {
    if (transfer.files.length === 0) return;
    dropped(transfer)
      .then(upload)
      .then((drop) => navigate(viewer, { ...stateOf(""), drop }, false))
      .catch((error: unknown) => showError(messageOf(error)));
  });
  await showViewer(viewer);
}

document.body.append(toast);
const data = document.getElementById("data")?.textContent;
(data ? startOffline(JSON.parse(data)) : startServed()).catch((error: unknown) =>
  showError(messageOf(error)),
);
