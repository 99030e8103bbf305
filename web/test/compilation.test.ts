import { dirname } from "node:path";
import { expect } from "@playwright/test";
import { graph, op } from "./models";
import { PASSES, test } from "./support";

const topOf = ({ x, y, w }) => [Math.round(x + w / 2), Math.round(y)];

test("lists the stages with their sizes and changes, and folds the unchanged", async ({ app, page }) => {
  await app.open(PASSES);
  const stages = page.getByRole("navigation", { name: "Stages" });
  await expect(stages.getByRole("button", { name: /FoldConstant/ })).toContainText("10 ops−7");
  await expect(stages).not.toContainText("RemoveUnused");
  await stages
    .getByRole("button", { name: "1 stage: no changes in structure; 7 weights not compared" })
    .click();
  await stages.getByRole("button", { name: /RemoveUnused/ }).click();
  await expect(page).toHaveURL(/#stage=1$/);
});

test("steps through changed stages with the selected op held in place", async ({ app, page }) => {
  await app.open(PASSES);
  await app.compared();
  await app.click("nn.batch_norm");
  const place = topOf(await app.selected());
  for (const [key, stage, title] of [
    ["n", 2, "nn.batch_norm"],
    ["n", 3, "add"],
    ["n", 4, "add"],
    ["n", 5, "add"],
    ["b", 4, "add"],
    ["b", 3, "add"],
    ["b", 2, "nn.batch_norm"],
    ["b", 0, "nn.batch_norm"],
  ]) {
    await app.press(key);
    await expect(page).toHaveURL(new RegExp(`#stage=${stage}&`));
    const selected = await app.selected();
    expect([selected.title, topOf(selected)]).toEqual([title, place]);
  }
});

test("follows an op through a fusion, says when it is gone, and shows its history", async ({ app }) => {
  const start = [
    op("x", "Data"),
    op("conv", "Conv2D", ["x"]),
    op("relu", "Relu", ["conv"]),
    op("last", "Tanh", ["relu"]),
  ];
  app.write("ge_proto_1_Begin.txt", graph(start));
  app.write(
    "ge_proto_2_Fuse.txt",
    graph(start[0], op("convrelu", "Conv2D", ["x"]), op("last", "Tanh", ["convrelu"])),
  );
  app.write("ge_proto_3_Prune.txt", graph(start[0], op("last", "Tanh", ["x"])));
  await app.open(app.folder);
  await app.click("Relu");
  await expect(app.inspector.getByRole("region", { name: "History" }).locator(".kind")).toHaveText([
    "starts",
    "fused",
    "removed",
  ]);
  await app.press("n");
  await expect(app.inspector.locator(".heading")).toHaveText("Conv2Dconvrelu");
  await app.press("n");
  await expect(app.inspector).toContainText("has no part in this stage");
  expect(await app.selected()).toBeUndefined();
  await app.press("b", "b");
  expect((await app.selected()).title).toBe("Relu");
});

test("compares any two stages, merged and side by side, with a list to walk", async ({ app, page }) => {
  await app.open(PASSES, "#stage=3");
  await page.getByRole("button", { name: /Imported/ }).click({ modifiers: ["Shift"] });
  await expect(page).toHaveURL(/stage=3&mode=merged&base=0/);
  expect(await app.titles()).toEqual(expect.arrayContaining(["− nn.batch_norm", "+ sqrt", "− nn.relu"]));
  const changes = page.getByRole("region", { name: "Changes" });
  await expect(changes.locator("summary")).toHaveText([/nn.batch_norm →/, /nn.relu removed/]);
  await app.press("j");
  expect((await app.selected()).title).toBe("+ add");
  await expect(app.inspector.getByRole("region", { name: "Change" })).toContainText("split");
  await app.press("j");
  expect((await app.selected()).title).toBe("− nn.relu");
  await expect(changes).toContainText("2 of 2");

  await page.getByRole("button", { name: "Side by side" }).click();
  expect(await app.titles(0)).toContain("− nn.batch_norm");
  expect(await app.titles(1)).not.toContain("− nn.batch_norm");
  await app.press("f");
  await app.click("mean", 0);
  expect((await app.selected(1)).title).toBe("mean");
});

test("the list of changes points out a block that was not fused", async ({ app, page }) => {
  const stage = (isFused) =>
    graph(
      op("r0", "Data"),
      ...[1, 2, 3].map((i) =>
        isFused && i !== 2
          ? [op(`r${i}`, "FusedConv", [`r${i - 1}`])]
          : [op(`c${i}`, "Conv2D", [`r${i - 1}`]), op(`r${i}`, "Relu", [`c${i}`])],
      ),
      op("probe", "Neg", ["c2"]),
      op("out", "NetOutput", ["r3", "probe"]),
    );
  app.write("0.txt", stage(false));
  await app.open(dirname(app.write("1.txt", stage(true))), "#stage=1&mode=merged&base=0");
  const exception = page.getByRole("region", { name: "Changes" }).locator(".exception");
  await expect(exception).toContainText("2 of 3 Conv2D + Relu blocks were fused");
  await expect(exception).toContainText("c2 (Conv2D) has an extra user, probe (Neg)");
});

test("the first picture does not wait for the other stages @server", async ({ app, page }) => {
  await page.route("**/api/session?trace=1", () => {});
  await app.open(PASSES);
  expect(await app.titles()).toContain("nn.batch_norm");
  await expect(page.getByRole("navigation")).toContainText("comparing 0 of 6");
  await app.click("nn.batch_norm");
  await expect(app.inspector).toContainText("once all stages have been compared");
  await app.press("N", "N", "N");
  expect((await app.selected()).title).toBe("add");
});

test("a stage that cannot be read is marked, and the rest go on", async ({ app, page }) => {
  const folder = app.copyOfPasses();
  app.write("passes/2_EliminateCommonSubexpr.relay", "");
  await app.open(folder);
  await page.getByRole("button", { name: /cannot be read/ }).click();
  await expect(page.locator(".failure")).toContainText("empty");
  await app.press("n");
  expect(await app.titles()).toContain("sqrt");
});

test("search in a diff finds what was removed", async ({ app, page }) => {
  await app.open(PASSES, "#stage=3&mode=merged");
  await page.getByRole("searchbox").fill("batch_norm");
  await app.press("Enter");
  await expect.poll(async () => (await app.selected())?.title).toBe("− nn.batch_norm");
});

test("side by side, both pictures have one scale of colours", async ({ app, page }) => {
  await app.open(PASSES, "#stage=3&mode=sides&colour=ops:type");
  const legends = await page.evaluate(() => viewer.panes.map((pane) => pane.picture.legend));
  expect(legends[0]).toEqual(legends[1]);
});

test("a stage that appears before the current one does not move the view @server", async ({ app, page }) => {
  app.write("1_A.relay", "fn (%x) { exp(%x) }");
  app.write("3_C.relay", "fn (%x) { tanh(exp(%x)) }");
  await app.open(app.folder, "#stage=1");
  await app.click("tanh");
  app.write("2_B.relay", "fn (%x) { abs(%x) }");
  await expect(page).toHaveURL(/#stage=2&op=2\./);
  expect((await app.selected()).title).toBe("tanh");
});

test("stepping forgets a chosen base, and Enter is not taken by the last button", async ({ app, page }) => {
  await app.open(PASSES, "#stage=5&mode=merged&base=3");
  await app.press("B");
  await expect(page).toHaveURL(/#stage=4&mode=merged$/);
  await page.getByRole("button", { name: "Close all frames" }).click();
  await app.press("Enter");
  await expect(page).toHaveURL(/expand=none/);
});
