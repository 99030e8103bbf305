// Colours a line of a dump or of code. The formats differ, but they spell these few things alike.

import { type Child, span } from "./dom";

const TOKENS = [
  ["comment", /\/\/.*|\/\*.*?\*\/|(?<=^|\s)#\s.*/],
  ["string", /"(?:[^"\\]|\\.)*"/],
  ["value", /[%@][\w.:$/-]*\w/],
  ["call", /[A-Za-z_][\w.-]*(?=\()|(?<== )[a-z_]\w*\.[\w.]+/],
  ["", /[A-Za-z_]\w*/],
  ["numeral", /-?\d[\d.]*(?:e[+-]?\d+)?/],
] as const;
const ANY_TOKEN = new RegExp(TOKENS.map(([, pattern]) => `(${pattern.source})`).join("|"), "g");
/** The rest of a longer line stays plain, since few people scroll that far. */
const MOST_COLOURED = 600;

export function highlighted(line: string): Child[] {
  const parts: Child[] = [];
  let done = 0;
  for (const match of line.slice(0, MOST_COLOURED).matchAll(ANY_TOKEN)) {
    const [className] = TOKENS[match.findIndex((group, i) => i > 0 && group !== undefined) - 1];
    if (!className) continue;
    parts.push(line.slice(done, match.index), span(className, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, line.slice(done)];
}
