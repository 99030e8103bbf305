// The viewer against its targets, with the browser already running and no GPU. A time ends when the frame after the one
// with the new picture begins, so it includes the drawing.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { ROOT, SITE, test } from "../test/support";
import { generate } from "./support";

const CORPUS = join(ROOT, "../shared/corpus");

function report(what, times, target) {
  const sorted = times.toSorted((a, b) => a - b);
  const [median, high] = [0.5, 0.95].map((share) => sorted[Math.floor(share * sorted.length)]);
  console.log(
    `${what.padEnd(52)}${median.toFixed(0).padStart(6)} ms, 95th percentile ${high.toFixed(0).padStart(4)}, target ${target}`,
  );
  expect.soft(median, what).toBeLessThanOrEqual(target);
}

function corpus(name) {
  test.skip(!existsSync(join(CORPUS, name)), `there is no ${name}`);
  return join(CORPUS, name);
}

function timesOf(page, action, count) {
  return page.evaluate(
    async ([action, count]) => {
      const pane = viewer.panes[1];
      const actions = {
        open: () =>
          viewer.toggle(
            pane.picture.shapes.findLast((shape) => shape.look === 3),
            pane,
          ),
        step: async () => {
          dispatchEvent(new KeyboardEvent("keydown", { key: "n" }));
          while (viewer.isBusy) await new Promise((resolve) => setTimeout(resolve));
        },
        pan: (i) => pane.pan(i % 2 === 0 ? 3 : -3, i < count / 2 ? -9 : 9),
      };
      const times = [];
      for (let i = 0; i < count; ++i) {
        if (action !== "pan") await new Promise((resolve) => setTimeout(resolve, 250)); // A quick user's pace.
        const start = performance.now();
        await actions[action](i);
        await new Promise(requestAnimationFrame);
        if (action !== "pan") await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
      }
      return times;
    },
    [action, count],
  );
}

test("llama48", async ({ app, page }) => {
  const times = [];
  for (let i = 0; i < 7; ++i) {
    await page.goto("about:blank");
    const start = performance.now();
    await app.open(corpus("onnx/llama48.onnx"));
    await page.evaluate(() => new Promise(requestAnimationFrame));
    times.push(performance.now() - start);
  }
  report("llama48: from the command to the first picture", times, 1000);
  report("llama48: opening a frame", await timesOf(page, "open", 5), 100);
});

test("the site", async ({ app, page }) => {
  const size = gzipSync(readFileSync(SITE)).length / 1e6;
  console.log(`${"the site, gzipped".padEnd(52)}${size.toFixed(2).padStart(6)} MB, target 3`);
  expect.soft(size).toBeLessThanOrEqual(3);
  const times = [];
  for (let i = 0; i < 7; ++i) {
    await page.goto("about:blank");
    await page.goto(pathToFileURL(SITE).href);
    await page.waitForTimeout(1000); // The user looks for the file.
    const start = performance.now();
    await app.pick(corpus("onnx/llama48.onnx"));
    await app.settled();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    times.push(performance.now() - start);
  }
  report("llama48: from the drop on the site to the picture", times, 2000);
});

async function stepping(app, what, path, count) {
  await app.open(path, "#op=0.3");
  await app.compared();
  report(`${what}: stepping a stage`, await timesOf(app.page, "step", count), 100);
}

test("real stages", ({ app }) => stepping(app, "37 GE stages", corpus("ge/hpa_2020_all_stages"), 11));

test("large stages", ({ app }) => {
  generate("generate.py", "stages", app.folder, "21", "5000");
  return stepping(app, "GE stages of 5,000 ops", app.folder, 12);
});

test("panning", async ({ app, page }) => {
  generate("generate.py", "pair", app.folder, "100000");
  await app.open(join(app.folder, "before.onnx"), "#expand=all");
  for (const scale of [1, 0.5, 0.3, 0.05, "fit"]) {
    await page.evaluate((scale) => {
      const pane = viewer.panes[1];
      pane.move(() => pane.camera.fit(pane.whole));
      if (scale !== "fit") pane.zoom(scale / pane.camera.scale);
    }, scale);
    report(`100,000 ops, all open: a frame at zoom ${scale}`, await timesOf(page, "pan", 120), 33);
  }
});
