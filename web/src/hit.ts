import { Look } from "./answers";
import { TOGGLE_RADIUS } from "./painter";
import { type Line, overlaps, type Picture, type Point, type Shape } from "./picture";

const HEADING_HEIGHT = 24;

/** What is under a point. At most one of the first three is set. */
export interface Hit {
  toggle?: Shape;
  shape?: Shape;
  line?: Line;
  /** The innermost frame there, open or closed. */
  frame?: Shape;
}

function touches({ points }: Line, point: Point, reach: number): boolean {
  const between = (at: number, a: number, b: number): boolean =>
    at >= Math.min(a, b) - reach && at <= Math.max(a, b) + reach;
  for (let i = 2; i < points.length; i += 2)
    if (between(point.x, points[i - 2], points[i]) && between(point.y, points[i - 1], points[i + 1]))
      return true;
  return false;
}

/** `reach` is the greatest distance at which a line is hit. An open frame is hit only on its heading. */
export function hitTest(
  picture: Picture,
  point: Point,
  reach: number,
  canToggle: (shape: Shape) => boolean,
): Hit {
  const around = {
    x: point.x - TOGGLE_RADIUS,
    y: point.y - TOGGLE_RADIUS,
    w: 2 * TOGGLE_RADIUS,
    h: 2 * TOGGLE_RADIUS,
  };
  const near = picture.shapes.filter((shape) => overlaps(shape, around)).reverse();
  const toggle = near.find(
    (shape) =>
      canToggle(shape) && Math.hypot(shape.x + 2 - point.x, shape.y + 2 - point.y) <= TOGGLE_RADIUS + 2,
  );
  if (toggle) return { toggle, frame: toggle };
  const top = near.find((shape) => overlaps(shape, { ...point, w: 0, h: 0 }));
  if (top && top.look !== Look.openFrame)
    return { shape: top, frame: top.look === Look.closedFrame ? top : undefined };
  const line = picture.lines.find(
    (edge) => edge.value >= 0 && overlaps(edge, around) && touches(edge, point, reach),
  );
  if (line) return { line };
  return { shape: top && point.y < top.y + HEADING_HEIGHT ? top : undefined, frame: top };
}
