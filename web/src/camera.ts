import type { Point, Rect } from "./picture";

const MARGIN = 28;
const LARGEST_SCALE = 4;
/** Below this, rows of text are hard to read. */
const READABLE_SCALE = 0.75;

/** Where the picture is on the screen: a point p of it is at p × scale + (x, y). */
export class Camera {
  x = 0;
  y = 0;
  scale = 1;
  /** Of the screen. */
  w = 0;
  h = 0;

  toScreen(point: Point): Point {
    return { x: point.x * this.scale + this.x, y: point.y * this.scale + this.y };
  }

  toPicture(point: Point): Point {
    return { x: (point.x - this.x) / this.scale, y: (point.y - this.y) / this.scale };
  }

  /** The part of the picture that is in sight. */
  sight(): Rect {
    return { ...this.toPicture({ x: 0, y: 0 }), w: this.w / this.scale, h: this.h / this.scale };
  }

  middle(): Point {
    return { x: this.w / 2, y: this.h / 2 };
  }

  /** Puts a point of the picture at a point of the screen. */
  pin(point: Point, screen: Point): void {
    this.x = screen.x - point.x * this.scale;
    this.y = screen.y - point.y * this.scale;
  }

  zoom(factor: number, screen: Point, whole: Rect): void {
    const point = this.toPicture(screen);
    const least = Math.min(this.scale, this.fittingScale(whole) / 2);
    this.scale = Math.min(LARGEST_SCALE, Math.max(least, this.scale * factor));
    this.pin(point, screen);
  }

  fit(rect: Rect): void {
    this.scale = this.fittingScale(rect);
    this.pin({ x: rect.x + rect.w / 2, y: rect.y + rect.h / 2 }, this.middle());
  }

  /** All of the picture if it can then be read, and otherwise its top, around `first` if it is wider than the screen. */
  home(whole: Rect, first: Rect): void {
    this.fit(whole);
    if (this.scale >= READABLE_SCALE) return;
    this.scale = 1;
    const centred = whole.w <= this.w ? whole : first;
    this.pin({ x: centred.x + centred.w / 2, y: first.y }, { x: this.w / 2, y: 2 * MARGIN });
  }

  /** Moves only if `rect` is not in plain sight. */
  show(rect: Rect): void {
    const head = { ...rect, w: Math.min(rect.w, this.w / 2), h: Math.min(rect.h, this.h / 2) };
    const sight = this.sight();
    const isInside =
      head.x >= sight.x &&
      head.y >= sight.y &&
      head.x + head.w <= sight.x + sight.w &&
      head.y + head.h <= sight.y + sight.h;
    if (isInside && this.scale >= READABLE_SCALE / 2) return;
    this.scale = Math.max(this.scale, READABLE_SCALE);
    this.pin({ x: head.x + head.w / 2, y: head.y + head.h / 2 }, this.middle());
  }

  private fittingScale(rect: Rect): number {
    const room = (side: number): number => Math.max(side - 2 * MARGIN, MARGIN);
    return Math.min(1.25, room(this.w) / rect.w, room(this.h) / rect.h);
  }
}
