// Where answers come from: the server, the engine in a worker, or the data inside an offline page.

import type { Answers } from "./answers";
import type { Pick, State } from "./state";

export type Question = Record<string, string | number | undefined>;

export interface Source {
  /** False for an offline page, which has only the pictures that it was written with. */
  readonly isLive: boolean;
  /** Rejects with an Error whose message is for the user. */
  ask<Route extends keyof Answers>(route: Route, question: Question): Promise<Answers[Route]>;
  /** Draws the picture as a file. Only a live source can. */
  image?(question: Question, format: "svg" | "png"): Promise<Blob>;
  /** These are for an offline page. This one says whether it holds an op or a value. */
  holds?(pick: Pick): boolean;
  /** Chooses the picture, nearest to the current one, in which a frame is open or closed as wanted. */
  expandFor?(current: State["expand"], frame: number, isOpen: boolean): State["expand"] | undefined;
  /** Chooses the picture that shows an op. */
  expandShowing?(current: State["expand"], pick: Pick): State["expand"];
}

/** The request names something that is not there, as an id from an old bookmark does. */
export class BadRequest extends Error {}

export function parametersOf(question: Question): [string, string][] {
  return Object.entries(question)
    .filter(([, value]) => value !== undefined && value !== "")
    .map(([key, value]) => [key, String(value)]);
}
