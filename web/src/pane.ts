// Shows one picture, and turns gestures on it into picks and camera moves.

import { Look, Mark } from "./answers";
import { Camera } from "./camera";
import { div, h } from "./dom";
import { emphasisOf } from "./emphasis";
import { listen } from "./gestures";
import { type Hit, hitTest } from "./hit";
import { Minimap } from "./minimap";
import { type Line, minBy, overlaps, type Picture, type Point, type Rect, type Shape } from "./picture";
import { Renderer, SCALE_FOR_TITLES, type Scene } from "./renderer";
import type { Pick, Ref } from "./state";

export interface PaneEvents {
  pick(pick: Pick | undefined, pane: Pane, shape?: Shape): void;
  canToggle(frame: Shape): boolean;
  toggle(frame: Shape, pane: Pane, at: Point): void;
  step(frame: Shape, pane: Pane, direction: 1 | -1): void;
  visit(op: Ref): void;
  holds(pick: Pick): boolean;
  /** Reports a pan or a zoom by the user, so that panes side by side can all make it. */
  moved(move: (pane: Pane) => void): void;
}

export class Pane {
  readonly camera = new Camera();
  readonly caption = div("caption");
  private readonly canvas = h("canvas", "picture", { tabIndex: 0, role: "img", ariaLabel: "The graph" });
  private readonly minimap = new Minimap((point) =>
    this.move(() => this.camera.pin(point, this.camera.middle())),
  );
  readonly element = div("pane", this.canvas, this.caption, this.minimap.element);
  private readonly renderer = new Renderer(this.canvas);
  private scene?: Scene;
  private isWaitingToDraw = false;
  /** The stages that the shapes' ids refer to: the earlier one and the later one. */
  stages = [0, 0];
  selected?: Shape;
  /** Where the selection is: its shape, or for a value the start of its line or the box with its row. */
  place?: Rect;

  constructor(private readonly events: PaneEvents) {
    new ResizeObserver(() => this.draw()).observe(this.element);
    listen(this.canvas, {
      pan: (dx, dy) => events.moved((pane) => pane.pan(dx, dy)),
      zoom: (factor, at) => events.moved((pane) => pane.zoom(factor, at)),
      click: (at) => this.click(at),
      doubleClick: (at) => this.doubleClick(at),
      hover: (at) => this.hover(at),
    });
  }

  get picture(): Picture | undefined {
    return this.scene?.picture;
  }

  get whole(): Rect {
    return { x: 0, y: 0, w: this.picture?.width ?? 1, h: this.picture?.height ?? 1 };
  }

  show(picture: Picture | undefined, stages: number[], isDark: boolean): void {
    this.stages = stages;
    this.selected = undefined;
    this.place = undefined;
    this.canvas.hidden = !picture;
    this.minimap.element.hidden = true;
    this.scene = picture && {
      picture,
      isDark,
      canToggle: this.events.canToggle,
      emphasis: emphasisOf(picture, -1, [], false),
    };
    this.measure();
    this.setTheme(isDark);
  }

  setTheme(isDark: boolean): void {
    if (!this.scene) return;
    this.scene.isDark = isDark;
    this.minimap.show(this.scene.picture, isDark);
    this.redraw();
  }

  select(shape: Shape | undefined, value: Ref | undefined, traces: boolean): void {
    if (!this.scene) return;
    const { picture } = this.scene;
    const lines = value && !shape ? this.linesOf(value) : [];
    this.selected = shape;
    this.place = shape ?? (value && this.placeOf(value));
    this.scene.emphasis = emphasisOf(picture, shape?.index ?? -1, lines, traces);
    this.redraw();
  }

  private linesOf(value: Ref): Line[] {
    return (
      this.picture?.lines.filter((line) => line.value === value.id && this.stageOf(line) === value.stage) ??
      []
    );
  }

  placeOf(value: Ref): Rect | undefined {
    const [line] = this.linesOf(value);
    if (line) return { x: line.points[0] - 20, y: line.points[1] - 20, w: 120, h: 60 };
    const hasRow = (shape: Shape): boolean =>
      this.stageOf(shape) === value.stage &&
      (shape.value === value.id || Boolean(shape.links?.some((link) => link[2] === value.id)));
    return this.picture?.shapes.find(hasRow);
  }

  stageOf(item: { earlier: boolean }): number {
    return this.stages[item.earlier ? 0 : 1];
  }

  pickOf(shape: Shape): Pick | undefined {
    const stage = this.stageOf(shape);
    if (shape.op >= 0) return { kind: "op", stage, id: shape.op };
    if (shape.value >= 0) return { kind: "value", stage, id: shape.value };
    return shape.key !== 0 ? { kind: "frame", stage, id: shape.key } : undefined;
  }

  /** An op in a function that is called twice has two shapes. `likely` is returned if it is one of them. */
  find(pick: Pick, likely?: Shape): Shape | undefined {
    const fits = (shape: Shape): boolean =>
      pick.kind === "frame"
        ? shape.key === pick.id
        : shape[pick.kind] === pick.id && this.stageOf(shape) === pick.stage;
    return likely && this.picture?.shapes[likely.index] === likely && fits(likely)
      ? likely
      : this.picture?.shapes.find(fits);
  }

  /** Returns the visible op or closed frame that is nearest to the middle. */
  central(): Shape | undefined {
    const middle = this.camera.toPicture(this.camera.middle());
    const viewport = this.camera.viewport();
    const distance = (shape: Shape): number =>
      Math.hypot(shape.x + shape.w / 2 - middle.x, shape.y - middle.y);
    const candidates = this.picture?.shapes.filter(
      (shape) =>
        shape.look !== Look.openFrame && (shape.op >= 0 || shape.key !== 0) && overlaps(shape, viewport),
    );
    return minBy(candidates ?? [], distance);
  }

  home(): void {
    const boxes = this.picture?.shapes.filter((shape) => shape.look !== Look.openFrame) ?? [];
    const topmost = (shapes: Shape[]): Shape | undefined => minBy(shapes, (shape) => shape.y);
    const changed = topmost(boxes.filter((shape) => shape.mark !== Mark.none));
    this.move(() => {
      this.camera.home(this.whole, topmost(boxes) ?? this.whole);
      if (changed) this.camera.show(changed);
    });
  }

  pan(dx: number, dy: number): void {
    this.move(() => {
      this.camera.x += dx;
      this.camera.y += dy;
    });
  }

  zoom(factor: number, at = this.camera.middle()): void {
    this.move(() => this.camera.zoom(factor, at, this.whole));
  }

  move(change: () => void): void {
    this.measure();
    change();
    this.redraw();
  }

  private measure(): void {
    this.camera.w = this.element.clientWidth;
    this.camera.h = this.element.clientHeight;
  }

  private redraw(): void {
    if (!this.isWaitingToDraw) requestAnimationFrame(() => this.draw());
    this.isWaitingToDraw = true;
  }

  private draw(): void {
    this.isWaitingToDraw = false;
    this.measure();
    const [width, height] = [this.camera.w, this.camera.h].map((side) => Math.round(side * devicePixelRatio));
    if (!this.scene || width === 0 || height === 0) return;
    if (this.canvas.width !== width || this.canvas.height !== height)
      Object.assign(this.canvas, { width, height });
    this.renderer.draw(this.scene, this.camera);
    this.minimap.track(this.camera);
  }

  private hit(at: Point): Hit {
    const { scale } = this.camera;
    if (!this.picture) return {};
    const canToggle = (shape: Shape): boolean => scale >= SCALE_FOR_TITLES && this.events.canToggle(shape);
    return hitTest(this.picture, this.camera.toPicture(at), Math.min(6, 4 / scale), canToggle);
  }

  private click(at: Point): void {
    const { toggle, step, shape, line, link } = this.hit(at);
    if (toggle) this.events.toggle(toggle, this, at);
    else if (step) this.events.step(step.frame, this, step.direction);
    else if (shape && link && link[1] >= 0) this.events.visit({ stage: this.stageOf(shape), id: link[1] });
    else if (shape && link && this.events.holds({ kind: "value", stage: this.stageOf(shape), id: link[2] }))
      this.events.pick({ kind: "value", stage: this.stageOf(shape), id: link[2] }, this);
    else if (line) this.events.pick({ kind: "value", stage: this.stageOf(line), id: line.value }, this);
    else this.events.pick(shape && this.pickOf(shape), this, shape);
  }

  private doubleClick(at: Point): void {
    const { toggle, frame } = this.hit(at);
    if (frame && !toggle && this.events.canToggle(frame)) this.events.toggle(frame, this, at);
  }

  private hover(at: Point): void {
    const { toggle, step, shape, line, link } = this.hit(at);
    this.canvas.classList.toggle("pointing", Boolean(toggle ?? step ?? shape ?? line));
    const linked = shape && link && `Go to ${shape.texts[link[0]][4]}`;
    this.canvas.title =
      linked ?? (step && (step.direction > 0 ? "Next layer (])" : "Previous layer ([)")) ?? shape?.name ?? "";
  }
}
