// Owns the state and keeps the pictures in step with it. Panels call `go`, and listen for changes.

import { type Anchor, anchorOn, anchorUnder } from "./anchor";
import { type Answers, type Drawn, Look, type Session, type Stage } from "./answers";
import { cycle, Latest } from "./dom";
import { Pane } from "./pane";
import { decode, overlaps, type Point, type Shape } from "./picture";
import { BadRequest, type Question, type Source } from "./source";
import { frameLists, hashOf, type Pick, type Ref, type State, withFrames, withInstances } from "./state";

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
      step: (frame: Shape, pane: Pane, direction: 1 | -1) => this.step(frame, pane, direction),
      visit: (op: Ref) => this.visit(op),
      holds: (pick: Pick) => source.holds?.(pick) !== false,
      moved: (move: (pane: Pane) => void) => this.shownPanes.forEach(move),
    };
    this.panes = [new Pane(events), new Pane(events)];
  }

  ask<Route extends keyof Answers>(route: Route, question: Question): Promise<Answers[Route]> {
    return this.source.ask(route, { ...question, drop: this.state.drop, shapes: this.state.shapes });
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

  /** The pane with the selection. If both have it, that is the one of the stage in which it was picked. */
  get activePane(): Pane {
    const [left, right] = this.panes;
    const isLeft =
      this.mode === "sides" && left.place && (!right.place || this.selection?.stage === this.base);
    return isLeft ? left : right;
  }

  /** The function that is shown in place of the main graph. A diff is always of the whole. */
  get shownFunction(): string | undefined {
    return this.mode === "graph" ? this.state.function : undefined;
  }

  go(patch: Partial<State>, move: Move = {}): Promise<void> {
    const before = this.state;
    const state = { ...before, ...patch };
    if (state.stage !== before.stage && state.pick === before.pick && state.pick?.kind === "value")
      state.pick = undefined;
    if (state.table !== before.table && state.controls === before.controls)
      Object.assign(state, { sort: undefined, controls: {} });
    this.state = state;
    if (hashOf(state) !== location.hash)
      history[move.replaces ? "replaceState" : "pushState"](null, "", hashOf(state));
    const isOtherSubject =
      state.mode !== before.mode ||
      (state.expand !== before.expand && !move.anchor) ||
      state.lanes !== before.lanes ||
      (this.mode !== "graph" && (state.stage !== before.stage || state.base !== before.base));
    const isResized =
      state.mode !== before.mode || !state.text !== !before.text || !state.table !== !before.table;
    const reveals =
      Boolean(move.seeks || move.resets) || state.stage !== before.stage || state.mode !== before.mode;
    return this.latest.run((isCurrent) =>
      this.update(
        { ...move, seeks: move.seeks || isResized, resets: move.resets || (isOtherSubject && !state.pick) },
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
        base: isShown ? this.state.base : undefined,
        expand: this.source.expandShowing?.(this.state.expand, { kind: "op", ...op }) ?? this.state.expand,
        around: isCutAway && this.state.around ? op : this.state.around,
      },
      { seeks: true },
    ).then(() => {
      const isElsewhere = this.shownFunction && this.selection?.id === op.id && !this.activePane.place;
      return isElsewhere ? this.go({ function: undefined }, { seeks: true, replaces: true }) : undefined;
    });
  }

  /** Shows the previous or the next of the like layers that a frame is drawn for. */
  step(frame: Shape, pane: Pane, direction: 1 | -1): Promise<void> {
    const keys = frame.instances ?? [frame.key];
    return this.showInstance(frame, pane, keys[cycle(keys.indexOf(frame.key), direction, keys.length)]);
  }

  showInstance(frame: Shape, pane: Pane, key: number): Promise<void> {
    const pick: Pick = { kind: "frame", stage: pane.stageOf(frame), id: key };
    const frames = withFrames(this.state, [key], frame.look === Look.openFrame);
    const anchor = anchorOn({ ...frame, key }, pane);
    return this.go(
      { ...frames, ...withInstances(this.state, [key]), pick },
      { pane, anchor, seeks: !overlaps(frame, pane.camera.viewport()) },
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
          this.state.shapes,
          this.shownPanes.map((pane) => this.questionFor(pane)),
        ])
      : this.state.expand;
  }

  /** Whether the pictures show the selection already, or need not. */
  private canFind(reveals: boolean): boolean {
    const { pick } = this.state;
    if (!pick || !this.source.isLive) return true;
    if (pick.kind === "op") return this.shownPanes.every((pane) => pane.find(pick));
    return (
      !reveals ||
      this.shownPanes.some((pane) => (pick.kind === "value" ? pane.placeOf(pick) : pane.find(pick)))
    );
  }

  private async update(move: Move, reveals: boolean, isCurrent: () => boolean): Promise<void> {
    const { pick } = this.state;
    const panes = this.shownPanes;
    if (this.drawn === this.signature() && this.canFind(reveals)) {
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
    const shown = answers.flatMap((answer) => answer.shown);
    this.state = {
      ...this.state,
      ...withFrames(this.state, opened, true),
      ...withInstances(this.state, shown),
    };
    history.replaceState(null, "", hashOf(this.state));
    this.drawn = this.signature();
    this.panes[0].element.hidden = this.mode !== "sides";
    const shapes = panes.map((pane, i) => this.present(pane, answers[i], anchors[i], move));
    const scale = Math.min(...panes.map((pane) => pane.camera.scale));
    for (const pane of panes) pane.zoom(scale / pane.camera.scale, { x: pane.camera.w / 2, y: 40 });
    this.notes = answers[answers.length - 1].notes;
    const found =
      answers.find(({ focus }) => focus?.stage === pick?.stage)?.focus ??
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
    if (pick && reveals) return { [`focus_${pick.kind}`]: pick.id, focus_stage: pick.stage, reveal: 1 };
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
    const value = selection?.kind === "value" ? selection : undefined;
    for (const [i, pane] of this.shownPanes.entries()) pane.select(shapes[i], value, this.state.traces);
    this.notify(); // Panels open and close here, which changes what the panes can show.
    for (const pane of this.shownPanes) {
      const { place } = pane;
      const isCounterpart = move.pane !== undefined && move.pane !== pane && !move.anchor;
      if (place && (move.seeks || move.resets || isCounterpart)) pane.move(() => pane.camera.show(place));
    }
  }

  private fail(message: string): void {
    Object.assign(this, { failure: message, isBusy: false, drawn: "", selection: undefined, notes: [] });
    for (const pane of this.panes) pane.show(undefined, pane.stages, this.isDark);
    this.notify();
  }
}
