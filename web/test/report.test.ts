// The page that `export --to html` writes.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { gunzipSync } from "node:zlib";
import { expect } from "@playwright/test";
import { layers, NASTY, nasty, npy, weighted } from "./models";
import { ROOT, run, test } from "./support";

/** Returns the files that the report holds, unpacked. */
async function openReport(app, path, ...flags) {
  const file = join(app.folder, "report.html");
  expect(run("export", path, "--to", "html", "-o", file, ...flags)).toMatchObject({ status: 0 });
  await app.visit(pathToFileURL(file).href);
  const { files } = JSON.parse(/id="report">(.*?)<\/script>/s.exec(readFileSync(file, "utf8"))[1]);
  return files.map(({ path, base64 }) => path + gunzipSync(Buffer.from(base64, "base64")).toString("latin1"));
}

test("steps through the passes, with diffs, histories and the ops' text @site", async ({ app, page }) => {
  const files = await openReport(app, app.copyOfPasses(), "--stage", "EliminateCommonSubexpr");
  expect(files.join()).not.toContain(app.folder);
  await expect(page).toHaveTitle("passes · irscope");
  await app.compared();
  await app.click("nn.batch_norm");
  await expect(app.inspector).toContainText("2_EliminateCommonSubexpr.relay:");
  await expect(app.inspector).toContainText("nn.batch_norm(");
  await expect(app.inspector.getByRole("region", { name: "History" })).toContainText("SimplifyInference");
  await app.press("x");
  await expect(page.getByRole("region", { name: "Text" }).locator(".row.current")).toContainText(
    "nn.batch_norm(",
  );
  await app.press("n", "d");
  expect(await app.titles()).toContain("− nn.batch_norm");
});

for (const [flags, expected] of [
  [[], "only a hash"],
  [["--weights"], "49.5"],
]) {
  test(`holds weights only if asked: ${flags} @site`, async ({ app }) => {
    await openReport(app, app.write("m.txt", weighted()), ...flags);
    await app.click("MatMul");
    await app.field("x2").getByRole("button", { name: "w", exact: true }).click();
    await expect(app.inspector).toContainText(expected);
  });
}

test("holds a profile, and the options that it was written with @site", async ({ app, page }) => {
  const profile = join(ROOT, "fixtures/megengine/profile.json.gz");
  await openReport(app, profile, "--profile", profile);
  await expect(page.locator(".legend")).toContainText("coloured by time");
  await page.goto("about:blank");
  const model = app.write("m.relay", "fn (%x: Tensor[(?, 3), float32]) { exp(%x) }");
  await openReport(app, model, "--shape", "x=17x3");
  await app.click("exp");
  await expect(app.inspector).toContainText("17×3");
});

test("holds two runs only with --weights @site", async ({ app, page }) => {
  const words = [
    app.write("m.txt", layers(1)),
    "--compare",
    app.write("a.npy", npy(1)),
    app.write("b.npy", npy(2)),
  ];
  expect(run("export", ...words, "--to", "html", "-o", join(app.folder, "x.html"))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("add --weights"),
  });
  await openReport(app, ...words, "--weights");
  await expect(page.locator(".table .row")).toContainText("differs");
});

test("names stay text @site", async ({ app, page }) => {
  await openReport(app, app.write("<script><!--.txt", nasty()));
  await expect(page).toHaveTitle("<script><!--.txt · irscope");
  await page.getByRole("searchbox").fill("owned");
  await expect(page.locator(".hits")).toContainText(NASTY);
});
