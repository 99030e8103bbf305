// The display list, decoded from the arrays in which it is sent.

import { type DisplayList, LineStyle, Mark, type Text, type TextLink, type Theme } from "./answers";

export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point {
  w: number;
  h: number;
}

/** `parent`, `op` and `value` are -1 for none, and `key` is 0 for what is not a frame. */
export interface Shape extends Rect {
  index: number;
  parent: number;
  look: number;
  mark: number;
  band: number;
  swatch: number;
  op: number;
  value: number;
  earlier: boolean;
  key: number;
  name: string;
  texts: Text[];
  links?: TextLink[];
  /** The keys of the like layers that it is drawn for, its own among them. */
  instances?: number[];
}

/** An edge. Its `Rect` is its bounding box. */
export interface Line extends Rect {
  index: number;
  from: number;
  to: number;
  style: number;
  mark: number;
  value: number;
  earlier: boolean;
  /** Alternating x and y coordinates. Every segment is horizontal or vertical. */
  points: Int32Array;
}

export interface Picture extends Omit<DisplayList, "shapes" | "lines"> {
  shapes: Shape[];
  lines: Line[];
}

function boundsOf(points: Int32Array): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity];
  for (let i = 0; i < points.length; i += 2) {
    left = Math.min(left, points[i]);
    right = Math.max(right, points[i]);
    top = Math.min(top, points[i + 1]);
    bottom = Math.max(bottom, points[i + 1]);
  }
  return { x: left, y: top, w: right - left, h: bottom - top };
}

export function decode(list: DisplayList): Picture {
  const shapes = list.shapes.map((row, index): Shape => {
    const [x, y, w, h, parent, look, mark, band, swatch, op, value, earlier, key, name, texts, links] = row;
    return {
      index,
      x,
      y,
      w,
      h,
      parent,
      look,
      mark,
      band,
      swatch,
      op,
      value,
      earlier: earlier > 0,
      key,
      name,
      texts,
      links,
    };
  });
  for (const { shape, keys } of list.steppers) shapes[shape].instances = keys;
  const all = new Int32Array(list.lines.reduce((sum, row) => sum + row[6].length, 0));
  let used = 0;
  const lines = list.lines.map(([from, to, style, mark, value, earlier, numbers], index): Line => {
    all.set(numbers, used);
    const points = all.subarray(used, used + numbers.length);
    used += numbers.length;
    const { x, y, w, h } = boundsOf(points);
    return { index, x, y, w, h, from, to, style, mark, value, earlier: earlier > 0, points };
  });
  return { ...list, shapes, lines };
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.y <= b.y + b.h && b.y <= a.y + a.h && a.x <= b.x + b.w && b.x <= a.x + a.w;
}

export function minBy(shapes: Shape[], key: (shape: Shape) => number): Shape | undefined {
  if (shapes.length === 0) return undefined;
  return shapes.reduce((a, b) => (key(b) < key(a) ? b : a));
}

export function titleOf(shape: Shape): string {
  return shape.texts[0]?.[4] ?? "";
}

export function lineColour(line: Line, theme: Theme): number {
  return line.mark === Mark.none && line.style === LineStyle.back ? theme.back : theme.marks[line.mark];
}

const cssColours = new Map<number, string>();

export function css(colour: number): string {
  let text = cssColours.get(colour);
  if (text === undefined) {
    text = `#${colour.toString(16).padStart(6, "0")}`;
    cssColours.set(colour, text);
  }
  return text;
}
