// What the page and its worker tell each other.

import type { NamedBlob } from "../files";

/** One compilation: its files, and the options of `view` that name them. */
export interface Opening {
  files: NamedBlob[];
  options: [string, string][];
  /** Its path is a report's saved series. */
  isSaved?: boolean;
}

/** The first message loads the engine. The worker answers each of the others, in order. */
export type Request =
  { module: WebAssembly.Module } | { opening: Opening } | { parameters: [string, string][] };

/** The first three are those of src/browser/engine.cc. After a crash the worker is of no use. */
export const Status = { done: 0, failed: 1, refused: 2, crashed: 3 } as const;

export type Reply = { status: number; bytes: Uint8Array<ArrayBuffer> } | { read: number; total: number };
