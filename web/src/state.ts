// What the page shows. All of it is in the address, so back, forward and bookmarks work.

/** An op or a value of one stage. */
export interface Ref {
  stage: number;
  id: number;
}

const MODES = ["graph", "merged", "sides"] as const;
const EXPANDS = ["auto", "all", "none"] as const;
export const LABELS = ["shape", "name", "both", "none"] as const;
export const TEXTS = ["dump", "kernel", "model"] as const;
const PICKS = ["op", "value", "frame"] as const;

/** The selection. An op is kept as it was picked, in its own stage, and is followed from there. */
export interface Pick extends Ref {
  kind: (typeof PICKS)[number];
}

export interface State {
  /** The number of the drop whose files are shown instead of those on the command line. */
  drop?: number;
  stage: number;
  mode: (typeof MODES)[number];
  /** What a diff compares with; by default the stage before. */
  base?: number;
  pick?: Pick;
  expand: (typeof EXPANDS)[number];
  /** The keys of the frames that differ from what `expand` gives. */
  open: number[];
  closed: number[];
  /** The keys of the instances of like layers that are shown in place of the first. */
  shown: number[];
  labels: (typeof LABELS)[number];
  around?: Ref;
  radius: number;
  /** The function that is shown instead of the main graph. */
  function?: string;
  /** The column that colours the ops, as "table:column". */
  colour?: string;
  table?: string;
  /** The column that the table is sorted by, with a minus sign before it for descending order. */
  sort?: string;
  /** The values of the table's controls, each under "set." and its name. */
  controls: Record<string, string>;
  /** The text that is shown beside the picture. */
  text?: (typeof TEXTS)[number];
  /** The shapes that the user gave the inputs, as "NAME=1x16", between semicolons. */
  shapes?: string;
  /** Whether all that the selection depends on, and all that depends on it, is highlighted. */
  traces: boolean;
  /** Whether ops are grouped into a lane for each stream, instead of into frames. */
  lanes: boolean;
}

const keysText = (keys: number[]): string => keys.map((key) => key.toString(36)).join(".");
const refText = (ref?: Ref): string | undefined => ref && `${ref.stage}.${ref.id}`;

export function frameLists(state: State): { open: string; closed: string; shown: string } {
  return { open: keysText(state.open), closed: keysText(state.closed), shown: keysText(state.shown) };
}

export function hashOf(state: State): string {
  const fields = {
    drop: state.drop,
    stage: state.stage,
    mode: state.mode === "graph" ? undefined : state.mode,
    base: state.base,
    [state.pick?.kind ?? "op"]: refText(state.pick),
    expand: state.expand === "auto" ? undefined : state.expand,
    ...frameLists(state),
    labels: state.labels === "shape" ? undefined : state.labels,
    around: refText(state.around),
    radius: state.around && state.radius,
    function: state.function,
    colour: state.colour,
    table: state.table,
    sort: state.sort,
    ...state.controls,
    text: state.text,
    shapes: state.shapes,
    trace: state.traces ? 1 : undefined,
    lanes: state.lanes ? 1 : undefined,
  };
  const given = Object.entries(fields).filter(([, value]) => value !== undefined && value !== "");
  return `#${new URLSearchParams(given.map(([key, value]) => [key, String(value)]))}`;
}

/** Parses a URL's fragment. A missing or malformed field gets its default, which is -1 for the stage. */
export function stateOf(hash: string): State {
  const fields = new URLSearchParams(hash.slice(1));
  const text = (key: string): string => fields.get(key) ?? "";
  const number = (key: string): number | undefined =>
    /^\d{1,9}$/.test(text(key)) ? Number(text(key)) : undefined;
  const choice = <T extends string>(key: string, words: readonly T[]): T =>
    words.find((word) => word === text(key)) ?? words[0];
  const keys = (key: string): number[] =>
    text(key)
      .split(".")
      .map((word) => Number.parseInt(word, 36))
      .filter((frame) => frame > 0 && frame < 2 ** 32);
  const ref = (key: string): Ref | undefined => {
    const found = /^(\d{1,9})\.(\d{1,10})$/.exec(text(key));
    return found ? { stage: Number(found[1]), id: Number(found[2]) } : undefined;
  };
  const picks = PICKS.flatMap((kind) => {
    const found = ref(kind);
    return found ? [{ kind, ...found }] : [];
  });
  return {
    drop: number("drop"),
    stage: number("stage") ?? -1,
    mode: choice("mode", MODES),
    base: number("base"),
    pick: picks[0],
    expand: choice("expand", EXPANDS),
    open: keys("open"),
    closed: keys("closed"),
    shown: keys("shown"),
    labels: choice("labels", LABELS),
    around: ref("around"),
    radius: number("radius") ?? 2,
    function: text("function") || undefined,
    colour: text("colour") || undefined,
    table: text("table") || undefined,
    sort: text("sort") || undefined,
    controls: Object.fromEntries([...fields].filter(([key]) => key.startsWith("set."))),
    text: TEXTS.find((word) => word === text("text")),
    shapes: text("shapes") || undefined,
    traces: text("trace") === "1",
    lanes: text("lanes") === "1",
  };
}

/** A request's address must stay under the server's 8 KB, so the oldest keys are forgotten. */
const MAX_KEYS = 450;

export function withFrames(state: State, keys: number[], isOpen: boolean): Partial<State> {
  const without = (list: number[]): number[] => list.filter((key) => !keys.includes(key));
  const added = (list: number[]): number[] => [...without(list), ...keys].slice(-MAX_KEYS);
  return isOpen
    ? { open: added(state.open), closed: without(state.closed) }
    : { open: without(state.open), closed: added(state.closed) };
}

const MAX_SHOWN = 40;

/** Shows these instances of like layers. The latest key of a run of layers wins. */
export function withInstances(state: State, keys: number[]): Partial<State> {
  return { shown: [...state.shown.filter((key) => !keys.includes(key)), ...keys].slice(-MAX_SHOWN) };
}
