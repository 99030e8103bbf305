// The page of one picture, which `draw` and `diff` write.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { layers, weighted } from "./models";
import { PASSES, run, test } from "./support";

async function openPage(app, count, ...flags) {
  const file = join(app.folder, "m.html");
  expect(run("draw", app.write("m.txt", layers(count)), "-o", file, ...flags).status).toBe(0);
  await app.visit(pathToFileURL(file).href);
  return readFileSync(file, "utf8");
}

test("draw writes one offline page, with search and the inspector @server", async ({ app, page }) => {
  const file = join(app.folder, "m.html");
  expect(run("draw", app.write("m.txt", weighted()), "-o", file).status).toBe(0);
  expect(readFileSync(file, "utf8")).not.toContain(app.folder);
  await app.visit(pathToFileURL(file).href);
  const before = await app.shape("Relu");
  await app.press("-");
  await page.mouse.move(300, 300);
  await page.mouse.wheel(0, 50);
  await expect.poll(async () => (await app.shape("Relu")).w).toBeLessThan(before.w);
  await page.getByRole("searchbox").fill("matm");
  await app.press("Enter");
  await expect(app.field("transpose_x2")).toHaveText("true");
  await app.field("x2").getByRole("button", { name: "w", exact: true }).click();
  await expect(app.field("dtype")).toHaveText("float32");
});

test("diff writes one offline page, whose frames open @server", async ({ app, page }) => {
  const file = join(app.folder, "d.html");
  expect(run("diff", `${PASSES}@3`, "-o", file).status).toBe(1);
  await app.visit(pathToFileURL(file).href);
  const { x, y, w } = await app.shape("unchanged");
  const before = (await app.titles()).length;
  await page.mouse.dblclick(x + w / 2, y + 8);
  await expect.poll(async () => (await app.titles()).length).toBeGreaterThan(before);
  await app.press("f");
  await app.click("− nn.batch_norm");
  await expect(app.inspector.getByRole("region", { name: "Change" })).toContainText("split");
  await app.press("j");
  expect((await app.selected()).title).toBe("+ add");
});

test("a frame opens in place, and closes again @server", async ({ app }) => {
  await openPage(app, 30);
  expect(await app.titles()).not.toContain("Neg");
  await app.click("layer2");
  const closed = await app.selected();
  await app.press("Enter");
  expect(await app.titles()).toContain("Neg");
  expect(Math.abs((await app.selected()).y - closed.y)).toBeLessThan(20);
  await app.press("Enter");
  expect(await app.titles()).not.toContain("Neg");
});

test("search finds what is folded, and links lead on from there @server", async ({ app, page }) => {
  expect(await openPage(app, 300)).toContain('id="data">"'); // A page this large is compressed.
  await page.getByRole("searchbox").fill("layer17/op3");
  await expect(page.locator(".hits")).toContainText("1 match");
  await app.press("Enter");
  await expect.poll(async () => (await app.selected())?.title).toBe("Tanh");
  await app.inspector.getByRole("button", { name: "Exp layer17/op4" }).click();
  await expect.poll(async () => (await app.selected())?.title).toBe("Exp");
});

test("a cut-out holds no more of the model, and has no link to the rest @server", async ({ app, page }) => {
  expect(await openPage(app, 30, "--around", "layer17/op3", "--radius", "1")).not.toContain("layer20/");
  await page.getByRole("searchbox").fill("layer17/op4");
  await app.press("Enter");
  await expect(app.inspector).toContainText("layer17/op5");
  await expect(app.inspector.getByRole("button", { name: "layer17/op5" })).toHaveCount(0);
});
