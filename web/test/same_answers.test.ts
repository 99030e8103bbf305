// The browser build against the server, on our fixtures and on a corpus of real dumps if one lies beside the checkout.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { ROOT, run, SITE, test } from "./support";

const CORPUS = join(ROOT, "../shared/corpus");
const keysIn = (file, key) => {
  const data = JSON.parse(readFileSync(file, "utf8"));
  return Object.keys(key ? (data[key] ?? {}) : data).map((name) => join(dirname(file), name));
};

function fixtures() {
  const records = readdirSync(join(ROOT, "fixtures"), { recursive: true }).filter((name) =>
    basename(name).startsWith("record"),
  );
  return records.flatMap((name) => keysIn(join(ROOT, "fixtures", name), "files")).filter(existsSync);
}

/** The stages of a folder are read with the folder. */
function corpus() {
  if (!existsSync(CORPUS)) return [];
  const paths = [
    ...keysIn(join(CORPUS, "truth.json")),
    ...["llama12_passes", "llama12_nameless"].map((name) => join(CORPUS, "onnx", name)),
  ];
  return [...new Set(paths)].filter((path) => existsSync(path) && !paths.includes(dirname(path)));
}

/** It runs both here and in the page. Stamps and counts of stages so far depend on the moment. */
async function answersOf(ask) {
  const attempt = (route, question) => ask(route, question).catch((error) => ({ error: error.message }));
  let session = await ask("session", { trace: 1 });
  while (session.stages.length > 1 && session.stages.some((stage) => stage.first === undefined)) {
    await new Promise((resolve) => setTimeout(resolve, 50));
    session = await ask("session", { trace: 1 });
  }
  const [base, stage] = [session.stages[0].index, session.stages.at(-1).index];
  const answers = { stages: session.stages.map((row) => ({ ...row, stamp: "" })) };
  for (const route of ["graph", "picture"]) answers[route] = await attempt(route, { stage });
  answers.op = await attempt("op", { stage, op: 0 });
  for (const question of ["stats", "memory", "check"])
    answers[question] = await attempt("ask", { stage, question });
  if (base !== stage) answers.changes = await attempt("changes", { stage, base });
  return JSON.stringify(answers);
}

/** The page is given one file, so the server gets a copy with no weights beside it either. */
async function compare(app, page, original) {
  const path = app.copyOf(original);
  const { status, stderr } = run("info", path);
  if (stderr.includes("it is a profile")) return;
  if (status === 2) {
    await app.pick(path);
    await expect(page.locator("body")).toContainText(stderr.slice(stderr.indexOf(basename(path))).trim());
    return;
  }
  const server = await app.serve([path]);
  const fromServer = answersOf(async (route, question) => {
    const answer = await (
      await fetch(`${server.address}api/${route}?${new URLSearchParams(question)}`)
    ).json();
    if (answer.error) throw new Error(answer.error);
    return answer;
  });
  const drop = await page.evaluate(() => (globalThis.viewer ? (viewer.state.drop ?? 0) + 1 : undefined));
  await app.pick(path);
  await page.waitForFunction(
    (drop) => globalThis.viewer && viewer.state.drop === drop && !viewer.isBusy,
    drop,
  );
  const fromPage = await page.evaluate(`(${answersOf})((route, question) => viewer.ask(route, question))`);
  expect
    .soft(JSON.parse(fromPage), original)
    .toEqual(JSON.parse((await fromServer).replaceAll(`${dirname(path)}/`, "")));
  expect(JSON.parse(fromPage).picture.picture.shapes, original).toBeDefined();
  server.stop();
}

for (const [name, paths] of Object.entries({
  fixtures: fixtures(),
  corpus: corpus(),
})) {
  for (const half of [0, 1]) {
    test(`gives the server's answers on the ${name}, part ${half + 1} @site`, async ({ app, page }) => {
      test.skip(paths.length === 0, "there is no corpus");
      test.setTimeout(400_000);
      await page.goto(pathToFileURL(SITE).href);
      for (const path of paths.filter((_, i) => i % 2 === half)) await compare(app, page, path);
    });
  }
}
