// Owns the state and keeps the pictures in step with it. Panels call `go`, and listen for changes.

import { type Anchor, anchorOn, anchorUnder } from "./anchor";
import { type Answers, type Drawn, Look, type Session, type Stage } from "./answers";
import { Latest } from "./dom";
import { Pane } from "./pane";
import { decode, overlaps, type Point, type Shape } from "./picture";
import { BadRequest, type Question, type Source } from "./source";
import { frameLists, hashOf, type Pick, type Ref, type State, withFrames } from "./state";

/** Options for `go`. By default the selection, or else what is in the middle, stays fixed on the screen. */
export interface Move {
  /** Brings the selection into view. */
  seeks?: boolean;
  /** Resets the camera, as for the first picture. */
  resets?: boolean;
  /** The pane that the user acted in, and what they acted on. */
  pane?: Pane;
  shape?: Shape;
  anchor?: Anchor;
  /** Replaces the current entry in the browser's history, instead of adding one. */
  replaces?: boolean;
}

export class Viewer {
  readonly panes: Pane[];
  /** The selection, followed into the stage that is shown, or as picked if it has no counterpart there. */
  selection?: Pick;
  /** Whether the picked op has no counterpart in what is shown. */
  isLost = false;
  /** Why there is no picture. */
  failure = "";
  isBusy = false;
  notes: string[] = [];
  /** Counts how often the files that are shown have changed on disk. */
  revision = 0;
  traces = false;
  private readonly listeners: (() => void)[] = [];
  private readonly latest = new Latest((message) => this.fail(message));
  private drawn = "";

  constructor(
    readonly source: Source,
    public session: Session,
    public state: State,
    public isDark: boolean,
  ) {
    const events = {
      pick: (pick: Pick | undefined, pane: Pane, shape?: Shape) => this.go({ pick }, { pane, shape }),
      canToggle: (frame: Shape) => this.canToggle(frame),
      toggle: (frame: Shape, pane: Pane, at: Point) => this.toggle(frame, pane, at),
      moved: (move: (pane: Pane) => void) => this.shownPanes.forEach(move),
    };
    this.panes = [new Pane(events), new Pane(events)];
  }

  ask<Route extends keyof Answers>(route: Route, question: Question): Promise<Answers[Route]> {
    return this.source.ask(route, { ...question, drop: this.state.drop });
  }

  listen(listener: () => void): void {
    this.listeners.push(listener);
  }

  notify(): void {
    for (const listener of this.listeners) listener();
  }

  stage(index = this.state.stage): Stage | undefined {
    return this.session.stages.find((stage) => stage.index === index);
  }

  /** The stage that this one is compared with, or would be. */
  get base(): number | undefined {
    return this.baseOf(this.state.stage);
  }

  private baseOf(stage: number): number | undefined {
    const { base } = this.state;
    if (base !== undefined && base !== stage) return base;
    return this.session.stages.filter((other) => other.index < stage && !other.error).pop()?.index;
  }

  get mode(): State["mode"] {
    return this.base === undefined ? "graph" : this.state.mode;
  }

  get shownPanes(): Pane[] {
    return this.mode === "sides" ? this.panes : this.panes.slice(1);
  }

  /** The pane with the selection, the later one if both have it. */
  get activePane(): Pane {
    return this.mode === "sides" && !this.panes[1].selected && this.panes[0].selected
      ? this.panes[0]
      : this.panes[1];
  }

  go(patch: Partial<State>, move: Move = {}): Promise<void> {
    const before = this.state;
    const state = { ...before, ...patch };
    if (state.stage !== before.stage && state.pick === before.pick && state.pick?.kind === "value")
      state.pick = undefined;
    this.state = state;
    if (hashOf(state) !== location.hash)
      history[move.replaces ? "replaceState" : "pushState"](null, "", hashOf(state));
    const isOtherSubject =
      state.mode !== before.mode ||
      (state.expand !== before.expand && !move.anchor) ||
      state.lanes !== before.lanes ||
      (this.mode !== "graph" && (state.stage !== before.stage || state.base !== before.base));
    const reveals =
      Boolean(move.seeks || move.resets) || state.stage !== before.stage || state.mode !== before.mode;
    return this.latest.run((isCurrent) =>
      this.update(
        { ...move, resets: move.resets || (isOtherSubject && !state.pick) },
        reveals,
        isCurrent,
      ).catch((error: unknown) => {
        if (!(error instanceof BadRequest && isCurrent() && (state.pick || state.around))) throw error;
        return this.go({ pick: undefined, around: undefined }, { ...move, replaces: true });
      }),
    );
  }

  /** Selects an op, and switches to its stage unless that is already shown. */
  visit(op: Ref): Promise<void> {
    const isShown = op.stage === this.state.stage || (this.mode !== "graph" && op.stage === this.base);
    const isCutAway = !this.activePane.find({ kind: "op", ...op });
    return this.go(
      {
        pick: { kind: "op", ...op },
        stage: isShown ? this.state.stage : op.stage,
        expand: this.source.expandShowing?.(this.state.expand, { kind: "op", ...op }) ?? this.state.expand,
        around: isCutAway && this.state.around ? op : this.state.around,
      },
      { seeks: true },
    );
  }

  /** How the state changes when a frame is opened or closed. An offline page may lack the picture for that. */
  private toggled(frame: Shape): Partial<State> | undefined {
    const isOpening = frame.look === Look.closedFrame;
    if (!this.source.expandFor) return withFrames(this.state, [frame.key], isOpening);
    const expand = this.source.expandFor(this.state.expand, frame.key, isOpening);
    return expand && { expand };
  }

  canToggle(frame: Shape): boolean {
    return frame.key !== 0 && (this.source.isLive || this.toggled(frame) !== undefined);
  }

  toggle(frame: Shape, pane: Pane, at?: Point): Promise<void> {
    return this.go(this.toggled(frame) ?? {}, {
      pane,
      anchor: at ? anchorUnder(frame, pane, at) : anchorOn(frame, pane),
    });
  }

  setTheme(isDark: boolean): void {
    this.isDark = isDark;
    for (const pane of this.panes) pane.setTheme(isDark);
    this.notify();
  }

  /** Returns all the parameters that determine a pane's picture. */
  questionFor(pane: Pane, stage = this.state.stage): Question {
    const { expand, labels, around, radius, colour } = this.state;
    const [table, ...column] = colour?.split(":") ?? [];
    const common = { stage, expand, labels, table, column: column.join(":"), ...frameLists(this.state) };
    if (this.mode === "graph")
      return {
        ...common,
        around: around?.id,
        around_stage: around?.stage,
        radius,
        function: this.state.function,
        group: this.state.lanes ? "stream" : undefined,
      };
    const side = pane === this.panes[0] ? "before" : "after";
    return { ...common, base: this.baseOf(stage), side: this.mode === "merged" ? "merged" : side };
  }

  private signature(): string {
    return this.source.isLive
      ? JSON.stringify([
          this.state.drop,
          this.revision,
          this.shownPanes.map((pane) => this.questionFor(pane)),
        ])
      : this.state.expand;
  }

  private async update(move: Move, reveals: boolean, isCurrent: () => boolean): Promise<void> {
    const { pick } = this.state;
    const panes = this.shownPanes;
    const canFind = pick?.kind !== "op" || !this.source.isLive || panes.every((pane) => pane.find(pick));
    if (this.drawn === this.signature() && canFind) {
      const found = panes.map((pane) => pick && pane.find(pick, move.shape));
      this.settle(pick, false, found, move);
      return;
    }
    this.isBusy = true;
    this.notify();
    const anchors = panes.map((pane) => this.anchorIn(pane, move));
    const answers = await Promise.all(
      panes.map((pane, i) =>
        this.ask("picture", { ...this.questionFor(pane), ...this.focusFor(pane, anchors[i], reveals) }),
      ),
    );
    if (!isCurrent()) return;
    const opened = answers.flatMap((answer) => answer.opened);
    this.state = { ...this.state, ...withFrames(this.state, opened, true) };
    history.replaceState(null, "", hashOf(this.state));
    this.drawn = this.signature();
    this.panes[0].element.hidden = this.mode !== "sides";
    const shapes = panes.map((pane, i) => this.present(pane, answers[i], anchors[i], move));
    const scale = Math.min(...panes.map((pane) => pane.camera.scale));
    for (const pane of panes) pane.zoom(scale / pane.camera.scale, { x: pane.camera.w / 2, y: 40 });
    this.notes = answers[answers.length - 1].notes;
    const found =
      (move.pane && answers[panes.indexOf(move.pane)]?.focus) ??
      answers[answers.length - 1].focus ??
      answers[0].focus;
    const isFollowed = pick?.kind === "op" && this.source.isLive;
    this.settle(
      isFollowed && found ? { kind: "op", stage: found.stage, id: found.id } : pick,
      isFollowed && !found,
      shapes,
      move,
    );
  }

  private anchorIn(pane: Pane, move: Move): Anchor | undefined {
    if (move.resets || !pane.picture || pane.element.hidden) return undefined;
    if (move.anchor && move.pane === pane) return move.anchor;
    const shape =
      (move.pane === pane && move.shape) ||
      (this.state.pick && !move.pane ? pane.selected : undefined) ||
      pane.central();
    return shape && anchorOn(shape, pane);
  }

  /** Asks the server to locate one op in the new picture: the selected one, or else the anchor. */
  private focusFor(pane: Pane, anchor: Anchor | undefined, reveals: boolean): Question {
    const { pick } = this.state;
    if (pick?.kind === "op") return { focus: pick.id, focus_stage: pick.stage, reveal: Number(reveals) };
    const isKnown =
      anchor &&
      anchor.shape.op >= 0 &&
      this.drawn.startsWith(JSON.stringify([this.state.drop, this.revision]).slice(0, -1));
    return isKnown ? { focus: anchor.shape.op, focus_stage: pane.stageOf(anchor.shape) } : {};
  }

  /** Shows a new picture with the anchor fixed on the screen, and returns the selected shape. */
  private present(pane: Pane, answer: Drawn, anchor: Anchor | undefined, move: Move): Shape | undefined {
    const { pick, stage } = this.state;
    const held = anchor && pane.pickOf(anchor.shape);
    const holdsFocus =
      anchor &&
      (pick?.kind === "op"
        ? anchor.shape === pane.selected || anchor.shape === move.shape
        : anchor.shape.op >= 0);
    const picture = decode(answer.picture);
    pane.show(picture, [this.base ?? stage, stage], this.isDark);
    const focus = picture.shapes[answer.focus?.shape ?? -1] as Shape | undefined;
    const byKey = anchor?.shape.key ? pane.find({ kind: "frame", stage, id: anchor.shape.key }) : undefined;
    const byFocus = holdsFocus ? focus : undefined;
    const kept = anchor === move.anchor ? byKey : (byFocus ?? byKey ?? (held && pane.find(held)));
    if (anchor && kept) pane.camera.pin(anchor.within(kept), anchor.screen);
    else if (!anchor || !picture.shapes.some((shape) => overlaps(shape, pane.camera.viewport()))) pane.home();
    const selected = (pick?.kind === "op" ? focus : undefined) ?? (pick && pane.find(pick));
    if (selected && !kept) pane.camera.show(selected);
    return selected;
  }

  private settle(
    selection: Pick | undefined,
    isLost: boolean,
    shapes: (Shape | undefined)[],
    move: Move,
  ): void {
    Object.assign(this, { selection, isLost, failure: "", isBusy: false });
    this.shownPanes.forEach((pane, i) => {
      const shape = shapes[i];
      pane.select(shape, selection?.kind === "value" ? selection : undefined, this.traces);
      const isCounterpart = move.pane !== undefined && move.pane !== pane && !move.anchor;
      if (shape && (move.seeks || isCounterpart)) pane.move(() => pane.camera.show(shape));
    });
    this.notify();
  }

  private fail(message: string): void {
    Object.assign(this, { failure: message, isBusy: false, drawn: "", selection: undefined, notes: [] });
    for (const pane of this.panes) pane.show(undefined, pane.stages, this.isDark);
    this.notify();
  }
}
