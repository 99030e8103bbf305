// Answers from irscope's own server.

import type { Choice } from "./files";
import { BadRequest, parametersOf, type Question, type Source } from "./source";

function addressOf(route: string, question: Question): string {
  return `api/${route}?${new URLSearchParams(parametersOf(question))}`;
}

/** Throws if the server is unreachable or fails without JSON. `jsonOf` throws the errors that are in JSON. */
async function fetchAnswer(address: string, init?: RequestInit): Promise<Response> {
  const response = await fetch(address, init).catch(() => {
    throw new Error("irscope does not answer. Is it still running, and is the tunnel up?");
  });
  if (!response.ok && response.headers.get("Content-Type") !== "application/json")
    throw new Error(`irscope refused the request (${response.status})`);
  return response;
}

async function jsonOf<Answer extends object>(response: Response): Promise<Answer> {
  const answer: Answer | { error: string } = await response.json();
  if ("error" in answer) throw new (response.status === 400 ? BadRequest : Error)(answer.error);
  return answer;
}

export const server: Source = {
  isLive: true,
  ask: async (route, question) => jsonOf(await fetchAnswer(addressOf(route, question))),
  async image(question, format) {
    const response = await fetchAnswer(addressOf("export", { ...question, format }));
    if (!response.headers.get("Content-Type")?.startsWith("image/")) await jsonOf(response);
    return response.blob();
  },
};

/** Has the server open a file or a folder. Returns the number of the drop. */
export async function upload({ name, files }: Choice): Promise<number> {
  if (files.every(({ data }) => data.size === 0)) throw new Error(`${name} is empty.`);
  const body = new FormData();
  for (const file of files) body.append("file", file.data, file.name);
  return (await jsonOf<{ drop: number }>(await fetchAnswer("api/drop", { method: "POST", body }))).drop;
}
