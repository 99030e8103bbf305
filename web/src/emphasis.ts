import type { Line, Picture } from "./picture";

export const Role = { none: 0, selected: 1, producer: 2, consumer: 3 } as const;

/** The role of each shape and line, relative to the selection. */
export interface Emphasis {
  shapes: Uint8Array;
  lines: Uint8Array;
  /** Whether the shapes and lines without a role are faded. */
  fadesOthers: boolean;
  /** The lines whose labels are not faded: those with a role, and those that share a label with one. */
  labelled: Set<number>;
}

export function roleColours(isDark: boolean): string[] {
  return isDark ? ["", "#f2f5fa", "#56b4e9", "#f0a93c"] : ["", "#1c2430", "#0072b2", "#d55e00"];
}

/** Gives `role` to what a breadth-first search reaches from `starts`, in one step unless `isTransitive`. */
function markReachable(
  picture: Picture,
  emphasis: Emphasis,
  starts: number[],
  role: number,
  isTransitive: boolean,
): void {
  const [near, far] = role === Role.producer ? (["to", "from"] as const) : (["from", "to"] as const);
  const linesAt = new Map<number, Line[]>();
  const isStart = new Set(starts);
  for (const line of picture.lines) {
    if (!isTransitive && !isStart.has(line[near])) continue;
    if (!linesAt.get(line[near])?.push(line)) linesAt.set(line[near], [line]);
  }
  const reached = new Set(starts);
  for (const shape of reached) {
    for (const line of linesAt.get(shape) ?? []) {
      if (isStart.has(line[far]) && isStart.has(shape) && line.from !== line.to) continue;
      emphasis.lines[line.index] ||= role;
      emphasis.shapes[line[far]] ||= role;
      reached.add(line[far]);
    }
  }
}

/** Highlights a shape with its contents, or else the lines of one value. `traces` makes it transitive. */
export function emphasisOf(picture: Picture, selected: number, lines: Line[], traces: boolean): Emphasis {
  const emphasis = {
    shapes: new Uint8Array(picture.shapes.length),
    lines: new Uint8Array(picture.lines.length),
    fadesOthers: traces && selected >= 0,
    labelled: new Set<number>(),
  };
  for (const line of lines) {
    emphasis.lines[line.index] = Role.selected;
    emphasis.shapes[line.from] = Role.producer;
    emphasis.shapes[line.to] = Role.consumer;
  }
  if (selected < 0) return emphasis;
  const inside = new Set([selected]);
  for (let i = selected + 1; i < picture.shapes.length; ++i)
    if (inside.has(picture.shapes[i].parent)) inside.add(i);
  emphasis.shapes[selected] = Role.selected;
  markReachable(picture, emphasis, [...inside], Role.producer, traces);
  markReachable(picture, emphasis, [...inside], Role.consumer, traces);
  if (!traces) return emphasis;
  const startOf = (line: Line): string => `${line.points[0]} ${line.points[1]}`;
  const starts = new Set(picture.lines.filter((line) => emphasis.lines[line.index]).map(startOf));
  for (const line of picture.lines) if (starts.has(startOf(line))) emphasis.labelled.add(line.index);
  return emphasis;
}
