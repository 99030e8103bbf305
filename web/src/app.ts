// Builds the page around a viewer, wherever its answers come from.

import type { Session } from "./answers";
import { ChangeList } from "./change_list";
import { type Child, div, h } from "./dom";
import { Inspector } from "./inspector";
import { bindKeys } from "./keys";
import { savedTheme } from "./saved_theme";
import { Search } from "./search";
import { followAddress, poll, readAhead, validated } from "./session";
import type { Source } from "./source";
import { resizable } from "./splitter";
import { stageArea } from "./stage_area";
import { StageList } from "./stage_list";
import { type State, stateOf } from "./state";
import { TablePanel } from "./table_panel";
import { TextPanel } from "./text_panel";
import { showError } from "./toast";
import { toolbar } from "./toolbar";
import { Viewer } from "./viewer";

declare global {
  /** For tests and benchmarks, which cannot look into a canvas. They are set after the first picture. */
  var viewer: Viewer | undefined;
  var tables: TablePanel | undefined;
}

export function prefersDark(): boolean {
  const chosen = savedTheme();
  return chosen ? chosen === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
}

/** What a session shows first: its profile or its comparison, if it has one. */
export function firstState(session: Session): State {
  return {
    ...stateOf(""),
    colour: session.colour || undefined,
    table: session.colour.split(":")[0] || undefined,
  };
}

/** A viewer of the state in the address, if there is one. */
export function liveViewer(source: Source, session: Session, state: State | undefined): Viewer {
  return new Viewer(source, session, validated(state ?? firstState(session), session), prefersDark());
}

/** Resolves once the first picture is shown. `controls` join the toolbar. */
export async function showViewer(viewer: Viewer, controls?: Child): Promise<void> {
  const search = new Search(viewer);
  const changes = new ChangeList(viewer);
  const tables = new TablePanel(viewer);
  const help = bindKeys(viewer, search, changes, tables);
  document.body.append(
    toolbar(viewer, search, () => help.showModal(), showError, controls),
    resizable(new StageList(viewer).element, "right"),
    h(
      "main",
      "",
      {},
      div("beside", stageArea(viewer), resizable(resizable(new TextPanel(viewer).element, "left"), "top")),
      resizable(tables.element, "top"),
    ),
    resizable(div("side", changes.element, new Inspector(viewer).element), "left"),
    help,
  );
  followAddress(viewer, showError);
  await viewer.go({}, { resets: true, replaces: true });
  Object.assign(globalThis, { viewer, tables });
  if (!viewer.source.isLive) return;
  readAhead(viewer);
  void poll(viewer);
}
