// Answers from the data inside an offline page. It has one picture in three forms: as it was drawn, with all
// frames open, and with all closed.

import { type Answers, type DisplayList, type Embedded, type Hits, Look } from "./answers";
import { decode, type Shape, titleOf } from "./picture";
import type { Question, Source } from "./source";
import type { State } from "./state";

type Expand = State["expand"];
const MOST_HITS = 200;

function needed<T>(answer: T | undefined): T {
  if (answer === undefined)
    throw new Error("This page holds only what its picture shows. Open the model in irscope for the rest.");
  return answer;
}

function remembered<T>(make: (expand: Expand) => T): (expand: Expand) => T {
  const made: Partial<Record<Expand, T>> = {};
  return (expand) => {
    made[expand] ??= make(expand);
    return made[expand];
  };
}

export function embedded(data: Embedded): Source {
  const lists: Record<Expand, DisplayList> = {
    auto: { ...data.picture, steppers: [] }, // It has only one instance of like layers.
    all: data.opened ?? data.picture,
    none: { ...data.closed, steppers: [] },
  };
  const shapesOf = remembered((expand) => decode(lists[expand]).shapes);
  const openFramesOf = remembered(
    (expand) =>
      new Set(
        shapesOf(expand)
          .filter((shape) => shape.look === Look.openFrame)
          .map((shape) => shape.key),
      ),
  );
  const last = data.stages.length - 1;
  const stageOf = (question: Question) => data.stages[Number(question.stage)];
  const stageOfShape = (shape: Shape): number => (shape.earlier ? 0 : last);

  /** Finds the boxes of the picture by any of their text, and then the ops in closed frames. */
  const search = (query: string, expand: Expand): Hits => {
    const matches = (texts: string[]): boolean =>
      texts.some((text) => text.toLowerCase().includes(query.toLowerCase()));
    const textsOf = (shape: Shape): string[] => [shape.name, ...shape.texts.map((text) => text[4])];
    const hits: Hits["ops"] = shapesOf(expand)
      // A closed frame lists the types in it, and those ops are hits themselves.
      .filter((shape) =>
        matches(
          shape.look === Look.closedFrame && data.opened ? [shape.name, titleOf(shape)] : textsOf(shape),
        ),
      )
      .map((shape) => ({
        id: shape.op,
        name: shape.name,
        type: titleOf(shape),
        stage: stageOfShape(shape),
        shape: shape.index,
      }));
    const found = new Set(hits.map((hit) => `${hit.stage} ${hit.id}`));
    const add = (stage: number, id: number, name: string, type: string): void => {
      if (!found.has(`${stage} ${id}`)) hits.push({ id, name, type, stage });
      found.add(`${stage} ${id}`);
    };
    for (const shape of shapesOf("all"))
      if (shape.op >= 0 && matches(textsOf(shape)))
        add(stageOfShape(shape), shape.op, shape.name, titleOf(shape));
    for (const op of Object.values(data.stages[last].ops))
      if (matches([op.name, op.type])) add(last, op.id, op.name, op.type);
    return { total: hits.length, ops: hits.slice(0, MOST_HITS) };
  };

  const label = { number: "", name: "", stamp: "", phase: "", description: "", opt_level: null };
  const routes: { [Route in keyof Answers]?: (question: Question) => Answers[Route] } = {
    session: () => ({
      title: data.title,
      start: last,
      trouble: "",
      measures: "",
      colour: "",
      notes: data.opened
        ? []
        : [
            "The graph is too large for this page to hold what is in its closed frames, or to search there. `irscope export --to html` writes a page that has everything.",
          ],
      tables: [],
      stages: data.stages.map((_, index) => ({ ...label, index })),
    }),
    picture: (question) => {
      const expand = question.expand as Expand;
      const stage = Number(question.focus_stage);
      const shape = shapesOf(expand).find(
        (shape) => shape.op === question.focus && stageOfShape(shape) === stage,
      );
      return {
        picture: lists[expand],
        notes: [],
        opened: [],
        shown: [],
        focus: shape ? { stage, id: shape.op, shape: shape.index } : null,
      };
    },
    graph: (question) => stageOf(question).graph,
    op: (question) => needed(stageOf(question).ops[String(question.op)]),
    value: (question) => needed(stageOf(question).values[String(question.value)]),
    search: (question) => search(String(question.query), question.expand as Expand),
    changes: () => needed(data.changes),
    change: (question) => {
      const side = question.side === "before" ? "before" : "after";
      const all = needed(data.changes).patterns.flatMap((pattern) => pattern.changes);
      return { change: all.find((change) => change[side].some((op) => op.id === question.op)) ?? null };
    },
  };
  return {
    isLive: false,
    ask: async (route, question) => needed(routes[route]?.(question)),
    holds: ({ kind, stage, id }) => String(id) in data.stages[stage][kind === "op" ? "ops" : "values"],
    expandFor: (current, frame, isOpen) =>
      (["auto", isOpen ? "all" : "none"] as const).find(
        (expand) => expand !== current && openFramesOf(expand).has(frame) === isOpen,
      ),
    expandShowing: (current, { stage, id }) =>
      ([current, "auto", "all"] as const).find((expand) =>
        shapesOf(expand).some((shape) => shape.op === id && stageOfShape(shape) === stage),
      ) ?? current,
  };
}
