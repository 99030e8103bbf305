// The actions that keys and buttons run.

import type { Stage } from "./answers";
import { h } from "./dom";
import { minBy, type Shape } from "./picture";
import { saveTheme } from "./saved_theme";
import type { State } from "./state";
import { showError } from "./toast";
import type { Viewer } from "./viewer";

/** Returns false for a stage that has not been compared yet, since it may have changed something. */
export function changedNothing(stage: Stage): boolean {
  return stage.changed === 0 && !stage.first && !stage.partial;
}

export function stageTitle(stage: Stage | undefined): string {
  return stage ? stage.name || `stage ${stage.index}` : "";
}

/** Returns the next stage in `direction` that changed something, or with `any`, simply the next one. */
export function stageAhead(viewer: Viewer, direction: 1 | -1, any = false): Stage | undefined {
  const ahead = viewer.session.stages.filter(
    (stage) => (stage.index - viewer.state.stage) * direction > 0 && (any || !changedNothing(stage)),
  );
  return ahead[direction > 0 ? 0 : ahead.length - 1];
}

export function step(viewer: Viewer, direction: 1 | -1, any = false): void {
  const next = stageAhead(viewer, direction, any);
  if (next) void viewer.go({ stage: next.index, base: undefined });
}

export function fit(viewer: Viewer): void {
  for (const pane of viewer.shownPanes) pane.move(() => pane.camera.fit(pane.whole));
}

export function zoom(viewer: Viewer, factor: number): void {
  for (const pane of viewer.shownPanes) pane.zoom(factor);
}

export function expand(viewer: Viewer, how: State["expand"]): void {
  void viewer.go({ expand: viewer.state.expand === how ? "auto" : how, open: [], closed: [], shown: [] });
}

export function toggleSelected(viewer: Viewer): void {
  const pane = viewer.activePane;
  if (pane.selected?.key) void viewer.toggle(pane.selected, pane);
}

export function toggleTrace(viewer: Viewer): void {
  void viewer.go({ traces: !viewer.state.traces });
}

export function toggleIsolation(viewer: Viewer): void {
  const { selection, state } = viewer;
  if (!viewer.source.isLive || (!state.around && selection?.kind !== "op")) return;
  void viewer.go({ around: state.around ? undefined : selection, mode: "graph" }, { resets: true });
}

export function toggleTable(viewer: Viewer): void {
  void viewer.go({ table: viewer.state.table ? undefined : viewer.session.tables[0]?.name });
}

export function toggleText(viewer: Viewer): void {
  void viewer.go({ text: viewer.state.text ? undefined : "dump" });
}

/** Steps through the like layers around the selection, or else through the first in the picture. */
export function stepLayer(viewer: Viewer, direction: 1 | -1): void {
  const pane = viewer.activePane;
  const shapes = pane.picture?.shapes ?? [];
  let frame: Shape | undefined = pane.selected;
  while (frame && !frame.instances) frame = shapes[frame.parent];
  frame ??= shapes.find((shape) => shape.instances);
  if (frame) void viewer.step(frame, pane, direction);
}

export function toggleTheme(viewer: Viewer): void {
  viewer.setTheme(!viewer.isDark);
  if (viewer.source.isLive) saveTheme(viewer.isDark ? "dark" : "light");
}

/** A PNG has its width in the four bytes from this offset. */
const PNG_WIDTH_AT = 16;

export async function exportView(viewer: Viewer, format: "svg" | "png"): Promise<void> {
  for (const pane of viewer.shownPanes) {
    const question = viewer.questionFor(pane);
    const theme = viewer.isDark ? "dark" : "light";
    const image = await viewer.source.image?.(
      { ...question, theme, drop: viewer.state.drop, shapes: viewer.state.shapes },
      format,
    );
    if (!image) return;
    const width = new DataView(await image.slice(PNG_WIDTH_AT, PNG_WIDTH_AT + 4).arrayBuffer()).getUint32(0);
    if (format === "png" && width < pane.whole.w)
      showError(
        `The picture is too large for a PNG, so it was shrunk to ${Math.ceil((100 * width) / pane.whole.w)}%. An SVG keeps its size.`,
      );
    const href = URL.createObjectURL(image);
    h("a", "", {
      href,
      download: `${[stageTitle(viewer.stage()), question.side].filter(Boolean).join(" ")}.${format}`,
    }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }
}

/** Moves the selection: `along` follows an edge, and `across` cycles through the other ends of that step. */
export class Walker {
  private choices: Shape[] = [];

  constructor(private readonly viewer: Viewer) {}

  along(isDown: boolean): void {
    const pane = this.viewer.activePane;
    const { picture, selected } = pane;
    if (!picture || !selected) {
      this.select(pane.central());
      return;
    }
    const isWithin = (index: number): boolean =>
      index >= 0 && (index === selected.index || isWithin(picture.shapes[index].parent));
    const ends = picture.lines
      .map((line) => (isDown ? [line.from, line.to] : [line.to, line.from]))
      .filter(([near, far]) => isWithin(near) && !isWithin(far));
    const choices = [...new Set(ends.map(([, far]) => picture.shapes[far]))].filter((shape) =>
      pane.pickOf(shape),
    );
    if (choices.length === 0) return;
    this.choices = choices.sort((a, b) => a.x - b.x || a.y - b.y);
    const distance = (shape: Shape): number =>
      Math.hypot(shape.x + shape.w / 2 - selected.x - selected.w / 2, shape.y - selected.y);
    this.select(minBy(choices, distance));
  }

  across(direction: 1 | -1): void {
    const { selected } = this.viewer.activePane;
    const index = selected ? this.choices.indexOf(selected) : -1;
    if (index >= 0)
      this.select(this.choices[(index + direction + this.choices.length) % this.choices.length]);
  }

  private select(shape: Shape | undefined): void {
    const pane = this.viewer.activePane;
    if (shape) void this.viewer.go({ pick: pane.pickOf(shape) }, { pane, shape, seeks: true });
  }
}
