// Keeps the viewer in step with the address, with the files on disk, and with files dropped on the page.

import { stageAhead } from "./actions";
import type { Session } from "./answers";
import { messageOf } from "./dom";
import { type Ref, type State, stateOf } from "./state";
import type { Viewer } from "./viewer";

const BUSY_POLL_MS = 200;
const IDLE_POLL_MS = 1000;

/** Drops references to stages and tables that the session lacks, which an old bookmark may have. */
export function validated(state: State, session: Session): State {
  const has = (index?: number): boolean => session.stages.some((stage) => stage.index === index);
  const hasTable = (name?: string): boolean => session.tables.some((table) => table.name === name);
  return {
    ...state,
    stage: has(state.stage) ? state.stage : session.start,
    base: has(state.base) ? state.base : undefined,
    pick: has(state.pick?.stage) ? state.pick : undefined,
    around: has(state.around?.stage) ? state.around : undefined,
    table: hasTable(state.table) ? state.table : undefined,
    lanes: state.lanes && hasTable("streams"),
    colour: hasTable(state.colour?.split(":")[0]) ? state.colour : undefined,
  };
}

/**
 * Switches to a new session. Stages are matched by stamp, since their indices may shift. A selection in a
 * file that has changed is dropped, since its ids are no longer valid.
 */
function switchSession(viewer: Viewer, session: Session): void {
  const old = viewer.session;
  const moved = (index?: number): number | undefined => {
    const stamp = old.stages.find((stage) => stage.index === index)?.stamp;
    return session.stages.find((stage) => stage.stamp === stamp)?.index;
  };
  const follow = <T extends Ref>(ref?: T): T | undefined => {
    const stage = moved(ref?.stage);
    return ref && stage !== undefined ? { ...ref, stage } : undefined;
  };
  const { stage, base, pick, around } = viewer.state;
  const shownBase = viewer.mode === "graph" ? undefined : viewer.base;
  viewer.session = session;
  const isUnmoved = [stage, shownBase, pick?.stage, around?.stage].every((index) => moved(index) === index);
  if (isUnmoved && session.measures === old.measures) {
    viewer.notify();
    return;
  }
  viewer.revision++;
  void viewer.go(
    validated(
      {
        ...viewer.state,
        stage: moved(stage) ?? stage,
        base: moved(base) ?? base,
        pick: follow(pick),
        around: follow(around),
      },
      session,
    ),
    { replaces: true },
  );
}

/** Polls the server for changes to the session. The first request makes it start comparing the stages. */
export async function poll(viewer: Viewer): Promise<void> {
  const { drop } = viewer.state;
  if (!document.hidden) {
    const session = await viewer
      .ask("session", { trace: 1 })
      .catch((error: unknown) => ({ ...viewer.session, trouble: messageOf(error) }));
    if (drop === viewer.state.drop && JSON.stringify(session) !== JSON.stringify(viewer.session))
      switchSession(viewer, session);
  }
  const { stages, trouble } = viewer.session;
  const isComparing = !trouble && stages.length > 1 && stages.some((stage) => stage.first === undefined);
  setTimeout(() => poll(viewer), isComparing ? BUSY_POLL_MS : IDLE_POLL_MS);
}

/** Prefetches: has the server read the stage that the next step in the same direction leads to. */
export function readAhead(viewer: Viewer): void {
  let [last, asked] = [-1, ""];
  let direction: 1 | -1 = 1;
  viewer.listen(() => {
    const { stage, drop } = viewer.state;
    if (viewer.isBusy) return;
    if (stage !== last) direction = stage > last ? 1 : -1;
    last = stage;
    const next = stageAhead(viewer, direction);
    if (!next || next.error || viewer.state.base !== undefined) return;
    const wanted = `${drop} ${next.index} ${viewer.mode}`;
    if (wanted === asked) return;
    asked = wanted;
    // If it fails, so will the step, which then says why.
    viewer.ask("prepare", viewer.questionFor(viewer.panes[1], next.index)).catch(() => undefined);
  });
}

export async function navigate(viewer: Viewer, state: State, replaces: boolean): Promise<void> {
  const resets = state.drop !== viewer.state.drop;
  if (resets) viewer.session = await viewer.source.ask("session", { drop: state.drop });
  const seeks = JSON.stringify(state.pick) !== JSON.stringify(viewer.state.pick);
  await viewer.go(
    validated(
      viewer.source.isLive
        ? state
        : { ...viewer.state, pick: state.pick, expand: state.expand, traces: state.traces },
      viewer.session,
    ),
    { resets, seeks, replaces },
  );
}

export function followAddress(viewer: Viewer, showError: (message: string) => void): void {
  addEventListener("popstate", () =>
    navigate(viewer, stateOf(location.hash), true).catch((error: unknown) => showError(messageOf(error))),
  );
}

/** Calls `take` with what is dropped on the page, and the element that it was dropped on. */
export function onDrop(take: (dropped: DataTransfer, target: EventTarget | null) => void): void {
  addEventListener("dragover", (event) => {
    event.preventDefault();
    document.body.classList.toggle("dropping", event.dataTransfer?.types.includes("Files"));
  });
  addEventListener("dragleave", () => document.body.classList.remove("dropping"));
  addEventListener("drop", (event) => {
    event.preventDefault();
    document.body.classList.remove("dropping");
    if (event.dataTransfer) take(event.dataTransfer, event.target);
  });
}
