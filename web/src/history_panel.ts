import type { Event as HistoryEvent } from "./answers";
import { breakable, button, type Child, div, span } from "./dom";
import { changeOps, detailLines, opLink, section } from "./parts";
import type { Viewer } from "./viewer";

function wordFor(event: HistoryEvent): string {
  if (event.kind !== "same") return event.kind;
  if (event.before.length === 0) return "starts";
  return event.before[0].name === event.after[0].name ? "ends" : "renamed";
}

function eventItem(viewer: Viewer, event: HistoryEvent): HTMLElement {
  const stageLink = (stage: number, name: string): HTMLElement =>
    button("link", () => viewer.go({ stage, base: undefined }), breakable(`${stage} ${name}`));
  const before =
    viewer.session.stages.filter((stage) => stage.index < event.stage && !stage.error).pop()?.index ??
    event.stage;
  const word = wordFor(event);
  return div(
    `event ${event.kind}${event.stage === viewer.state.stage ? " current" : ""}`,
    div("flow", span("kind", word), stageLink(event.stage, event.name)),
    word === "starts" || word === "ends"
      ? div("flow", opLink(viewer, event.stage, event.after[0]))
      : changeOps(viewer, event, [before, event.stage]),
    detailLines(event),
    event.twin && div("faint", `a duplicate of ${event.twin.name || event.twin.type}`),
    event.cause &&
      div(
        "detail",
        "caused by ",
        stageLink(event.cause.stage, event.cause.name),
        div("faint", event.cause.text),
      ),
  );
}

export function historyPanel(viewer: Viewer, events: HistoryEvent[] | null): Child {
  return section(
    "History",
    events
      ? events.map((event) => eventItem(viewer, event))
      : span("faint", "It comes once all stages have been compared."),
  );
}
