// Unpacks what the page carries inside itself.

import type { Report } from "../answers";
import { gunzip } from "../gunzip";
import type { Opening } from "./messages";

/** Returns the contents of an element that holds a gzipped file in base 64. */
export function packedFile(id: string): Response {
  return gunzip(document.getElementById(id)?.textContent ?? "");
}

export function packedJson<T>(id: string): T | undefined {
  const text = document.getElementById(id)?.textContent;
  return text ? JSON.parse(text) : undefined;
}

/** Unpacks a report or an example. */
export async function openingOf({ files, options }: Report): Promise<Opening> {
  return {
    files: await Promise.all(
      files.map(async (file) => ({ name: file.path, data: await gunzip(file.base64).blob() })),
    ),
    options: options.map(({ name, value }) => [name, value]),
  };
}
