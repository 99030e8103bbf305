// The panel on the right, which describes the selection, or else the graph as a whole.

import { stageTitle } from "./actions";
import type { Graph, ValueLink } from "./answers";
import { type Child, commas, counted, div, fill, h, Latest, span } from "./dom";
import { historyPanel } from "./history_panel";
import { opPanel, selectionTools } from "./op_panel";
import { figureSection, overviewSections, shapeField } from "./overview";
import {
  attrFields,
  changeOps,
  detailLines,
  fields,
  folded,
  functionLink,
  heading,
  section,
  valueLink,
} from "./parts";
import { titleOf } from "./picture";
import type { Pick } from "./state";
import { valuePanel } from "./value_panel";
import type { Viewer } from "./viewer";

function graphPanel(viewer: Viewer, graph: Graph): Child {
  const stage = viewer.stage();
  const values = (title: string, links: (ValueLink | null)[], count: number, areInputs = false): Child =>
    count > 0 &&
    section(
      title,
      links.map((link) =>
        div(
          "item",
          valueLink(viewer, viewer.state.stage, link),
          areInputs && link && shapeField(viewer, link),
        ),
      ),
      count > links.length && div("faint", `and ${commas(count - links.length)} more`),
    );
  const functions = graph.functions.map((name) => div("item", functionLink(viewer, name)));
  const warnings = [...graph.warnings, ...viewer.session.notes];
  return [
    viewer.shownFunction
      ? heading(viewer.shownFunction, `A function of ${stage?.name || viewer.session.title}`)
      : heading(stage?.name || viewer.session.title, stage?.description ?? ""),
    fields([
      ["format", graph.format],
      ["graph", [counted(graph.ops, "op"), graph.weights > 0 && `, ${counted(graph.weights, "weight")}`]],
      ["phase", stage?.phase],
      ["opt_level", stage?.opt_level?.toString()],
    ]),
    warnings.length > 0 &&
      section(
        "Warnings",
        warnings.map((warning) => div("warning", warning)),
      ),
    !viewer.shownFunction && overviewSections(viewer),
    viewer.mode === "graph" &&
      Boolean(stage?.patterns?.length) &&
      section(
        "What this pass did",
        stage?.patterns?.slice(0, 12).map((pattern) => div("item", pattern)),
      ),
    values("Inputs", graph.inputs, graph.input_count, !viewer.shownFunction),
    values("Outputs", graph.outputs, graph.output_count),
    graph.functions.length > 0 &&
      section(
        "Functions",
        graph.functions.length > 8 ? folded(counted(functions.length, "function"), functions) : functions,
      ),
    graph.attrs.length > 0 &&
      section("Model", folded(counted(graph.attrs.length, "attribute"), attrFields(graph.attrs))),
  ];
}

function framePanel(viewer: Viewer): Child {
  const frame = viewer.activePane.selected;
  if (!frame) return undefined;
  const rows = frame.texts.slice(1).map((text) => div("item", text[4], span("faint", text[5])));
  return [
    heading(titleOf(frame), frame.name === titleOf(frame) ? "" : frame.name),
    selectionTools(viewer, false),
    rows.length > 0 && section("Holds", rows),
    figureSection(viewer, { ...viewer.questionFor(viewer.activePane), frame: frame.key }, frame),
  ];
}

export class Inspector {
  readonly element = h("aside", "inspector", { ariaLabel: "Inspector" });
  private readonly latest = new Latest((message) => fill(this.element, div("warning", message)));
  private shown = "";
  private subject = "";

  constructor(private readonly viewer: Viewer) {
    viewer.listen(() => this.update());
  }

  private update(): void {
    const { viewer } = this;
    const { selection, state, session } = viewer;
    const isTraced = session.stages.every((stage) => stage.first !== undefined);
    const subject = JSON.stringify([state.drop, viewer.revision, selection, state.stage]);
    const wanted = JSON.stringify([
      subject,
      viewer.mode,
      viewer.base,
      isTraced,
      state.traces,
      state.shapes,
      viewer.shownFunction,
      session.stages.map((stage) => stage.stamp),
      Boolean(state.around),
      viewer.activePane.selected?.look,
      viewer.failure,
    ]);
    if (viewer.isBusy || wanted === this.shown) return;
    this.shown = wanted;
    void this.latest.run(async (isCurrent) => {
      const panel = viewer.failure ? undefined : await this.panelFor(selection);
      if (!isCurrent()) return;
      const isUndrawn =
        selection?.kind === "op" && !viewer.isLost && viewer.shownPanes.every((pane) => !pane.selected);
      const scrolled = subject === this.subject ? this.element.scrollTop : 0;
      fill(
        this.element,
        selection &&
          viewer.isLost &&
          div(
            "warning",
            `This op of ${stageTitle(viewer.stage(selection.stage))} has no part in this stage.`,
          ),
        isUndrawn &&
          div(
            "warning",
            viewer.source.isLive
              ? "This op is not drawn: it is syntax, or in another function than the one shown."
              : "This op has no box of its own in the picture.",
          ),
        panel,
      );
      this.element.scrollTop = scrolled;
      this.subject = subject;
    });
  }

  private async panelFor(pick: Pick | undefined): Promise<Child> {
    const { viewer } = this;
    if (pick?.kind === "frame" && viewer.activePane.selected) return framePanel(viewer);
    if (pick?.kind === "value")
      return valuePanel(viewer, pick.stage, await viewer.ask("value", { stage: pick.stage, value: pick.id }));
    if (pick?.kind !== "op")
      return graphPanel(
        viewer,
        await viewer.ask("graph", { stage: viewer.state.stage, function: viewer.shownFunction }),
      );
    const [op, change, history] = await Promise.all([
      viewer.ask("op", { stage: pick.stage, op: pick.id }),
      this.changeOf(pick),
      this.historyOf(pick),
    ]);
    return opPanel(viewer, pick.stage, op, change, history);
  }

  private async changeOf(pick: Pick): Promise<Child> {
    const { viewer } = this;
    const { base, state } = viewer;
    if (viewer.mode === "graph" || base === undefined || viewer.isLost) return undefined;
    const { change } = await viewer.ask("change", {
      stage: state.stage,
      base,
      op: pick.id,
      side: pick.stage === base ? "before" : "after",
    });
    if (!change) return undefined;
    const isInPlace = change.kind === "same" || change.kind === "changed";
    return section(
      "Change",
      div(
        `event ${change.kind}`,
        span("kind", change.kind === "same" ? "unchanged" : change.kind),
        !isInPlace && changeOps(viewer, change, [base, state.stage]),
        detailLines(change),
        change.matched_by && div("faint", `matched by ${change.matched_by}`),
      ),
    );
  }

  /** Uses the op as it was picked, so that the history stays the same while the user steps through stages. */
  private async historyOf(shown: Pick): Promise<Child> {
    const { viewer } = this;
    if (!viewer.source.isLive || viewer.session.stages.length < 2) return undefined;
    const pick = viewer.state.pick ?? shown;
    return historyPanel(viewer, (await viewer.ask("history", { stage: pick.stage, op: pick.id })).events);
  }
}
