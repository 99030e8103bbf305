import { changedNothing, stageTitle } from "./actions";
import type { Stage } from "./answers";
import { breakable, button, type Child, commas, counted, div, fill, h, iconButton, span } from "./dom";
import { Trends } from "./trends";
import type { Viewer } from "./viewer";

function changeCounts(stage: Stage): Child {
  const { added = 0, removed = 0, rewritten = 0 } = stage;
  const inPlace = (stage.changed ?? 0) - added - removed;
  const figure = (kind: string, sign: string, count: number, title: string): Child =>
    count > 0 && h("span", kind, { title }, sign + commas(count));
  return [
    figure("added", "+", added, `${counted(added, "op")} added`),
    figure("removed", "−", removed, `${counted(removed, "op")} removed`),
    figure(
      "changed",
      "~",
      inPlace,
      `${commas(inPlace - rewritten)} changed in place, ${commas(rewritten)} rewritten`,
    ),
  ];
}

/** Says what was not compared in these stages, which may hide a change. It is empty if all was compared. */
function unseenText(stages: Stage[]): string {
  const most = (key: "unseen_weights" | "unseen_attributes"): number =>
    stages.reduce((count, stage) => Math.max(count, stage[key] ?? 0), 0);
  const [weights, attributes] = [most("unseen_weights"), most("unseen_attributes")];
  const parts = [
    weights > 0 && counted(weights, "weight"),
    attributes > 0 && `the attributes of ${counted(attributes, "op")}`,
  ].filter(Boolean);
  return parts.length > 0 ? `no changes in structure; ${parts.join(" and ")} not compared` : "";
}

function foldedText(run: Stage[]): string {
  const [stages, unseen] = [counted(run.length, "stage"), unseenText(run)];
  return unseen ? `${stages}: ${unseen}` : `${stages} changed nothing`;
}

export class StageList {
  private readonly list = div("rows");
  private readonly progress = span("faint");
  readonly element = h(
    "nav",
    "stages",
    { ariaLabel: "Stages" },
    div("bar", h("h3", "", {}, "Stages"), this.progress),
    this.list,
  );
  /** The indices of the unchanged stages that the user has unfolded. */
  private readonly unfolded = new Set<number>();
  private shown = "";
  private current = -1;

  constructor(private readonly viewer: Viewer) {
    viewer.listen(() => this.update());
    this.list.before(new Trends(viewer).element);
  }

  private update(): void {
    const { viewer } = this;
    const { stages } = viewer.session;
    this.element.hidden = stages.length < 2 || !viewer.source.isLive;
    const wanted = JSON.stringify([stages, viewer.state.stage, viewer.mode, viewer.base, this.unfolded.size]);
    if (wanted === this.shown) return;
    this.shown = wanted;
    const done = stages.filter((stage) => stage.first !== undefined).length;
    fill(
      this.progress,
      done < stages.length ? `comparing ${done} of ${stages.length}` : String(stages.length),
    );
    fill(this.list, this.rows(stages));
    if (this.current !== viewer.state.stage)
      this.list.querySelector(".current")?.scrollIntoView({ block: "nearest" });
    this.current = viewer.state.stage;
  }

  private rows(stages: Stage[]): Child[] {
    const { state } = this.viewer;
    const isFoldable = (stage: Stage): boolean =>
      changedNothing(stage) && stage.index !== state.stage && stage.index !== state.base;
    const rows: Child[] = [];
    for (let begin = 0, end = 0; begin < stages.length; begin = end) {
      while (end < stages.length && isFoldable(stages[end])) ++end;
      const run = stages.slice(begin, Math.max(end, begin + 1));
      if (end === begin || run.some((stage) => this.unfolded.has(stage.index)))
        rows.push(run.map((stage) => this.row(stage)));
      else rows.push(button("gap", () => this.unfold(run), foldedText(run)));
      end = begin + run.length;
    }
    return rows;
  }

  private unfold(run: Stage[]): void {
    for (const stage of run) this.unfolded.add(stage.index);
    this.update();
  }

  private row(stage: Stage): HTMLElement {
    const { viewer } = this;
    const { index } = stage;
    const isCurrent = index === viewer.state.stage;
    const compare = (): Promise<void> => {
      const [base, later] = [Math.min(index, viewer.state.stage), Math.max(index, viewer.state.stage)];
      return viewer.go({ base, stage: later, mode: viewer.mode === "graph" ? "merged" : viewer.mode });
    };
    const pattern = stage.error
      ? span("fault", "cannot be read")
      : [stage.partial && span("fault", "partial "), stage.patterns?.[0] ?? unseenText([stage])];
    const body = button(
      "body",
      (event) => (event.shiftKey && !isCurrent ? compare() : viewer.go({ stage: index, base: undefined })),
      span("index", String(index)),
      span("title", breakable(stageTitle(stage))),
      span(
        "figures",
        typeof stage.ops === "number" && span("faint", counted(stage.ops, "op")),
        changeCounts(stage),
      ),
      span("pattern", pattern),
    );
    body.title = [
      `${stage.number} ${stage.name}`.trim(),
      stage.description,
      stage.error,
      ...(stage.patterns ?? []).slice(0, 8),
    ]
      .filter(Boolean)
      .join("\n");
    const classes = [
      "stage",
      isCurrent && "current",
      viewer.mode !== "graph" && index === viewer.base && "base",
      changedNothing(stage) && "dull",
    ];
    return div(
      classes.filter(Boolean).join(" "),
      body,
      !isCurrent && !stage.error && iconButton("compare", "Compare with the current stage", compare),
    );
  }
}
