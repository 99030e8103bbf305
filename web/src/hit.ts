import { Look, type TextLink } from "./answers";
import { stepperAt, TOGGLE_RADIUS } from "./painter";
import { type Line, overlaps, type Picture, type Point, type Shape } from "./picture";

const HEADING_HEIGHT = 24;

/** What is under a point. At most one of the first four is set. */
export interface Hit {
  toggle?: Shape;
  step?: { frame: Shape; direction: 1 | -1 };
  shape?: Shape;
  line?: Line;
  /** The innermost frame there, open or closed. */
  frame?: Shape;
  /** The row or the stub of `shape` that is there, if it leads somewhere. */
  link?: TextLink;
}

/** A row is a link only on its words, so that the rest of the box still selects the op. */
function linkAt(shape: Shape, point: Point): TextLink | undefined {
  return shape.links?.find(([index]) => {
    const [x, y, , , text] = shape.texts[index];
    const isOnWords = point.y > y - 10 && point.y <= y + 3 && point.x >= x && point.x <= x + 5 * text.length;
    return shape.look === Look.stub || (isOnWords && shape.look !== Look.closedFrame);
  });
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
  for (const frame of near.filter((shape) => shape.instances && canToggle(shape))) {
    const isOn = ({ x, y }: Point): boolean => Math.hypot(x - point.x, y - point.y) <= TOGGLE_RADIUS + 2;
    const direction = ([-1, 1] as const).find((way) => isOn(stepperAt(frame, way)));
    if (direction) return { step: { frame, direction } };
  }
  const top = near.find((shape) => overlaps(shape, { ...point, w: 0, h: 0 }));
  if (top && top.look !== Look.openFrame)
    return { shape: top, frame: top.look === Look.closedFrame ? top : undefined, link: linkAt(top, point) };
  const line = picture.lines.find(
    (edge) => edge.value >= 0 && overlaps(edge, around) && touches(edge, point, reach),
  );
  if (line) return { line };
  return { shape: top && point.y < top.y + HEADING_HEIGHT ? top : undefined, frame: top };
}
