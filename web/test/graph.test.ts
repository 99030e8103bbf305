import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { graph, layers, op, weighted } from "./models";
import { ROOT, run, test } from "./support";

const DECODER = join(ROOT, "examples/decoder.relay");

test("shows the same picture as draw", async ({ app, page }) => {
  run("draw", DECODER, "-o", join(app.folder, "g.json"));
  const { nodes } = JSON.parse(readFileSync(join(app.folder, "g.json"), "utf8"));
  await app.open(DECODER);
  const shapes = await page.evaluate(() => viewer.panes[1].picture.shapes);
  const placed = (all) => all.map(({ x, y, w, h }) => [x - all[0].x, y - all[0].y, w, h]);
  expect(placed(shapes)).toEqual(placed(nodes));
  const conv = await app.shape("nn.conv2d");
  expect(await app.pixel(conv.x + 8, conv.y + 8)).toBe("#0072b2");
});

test("pans, zooms about the pointer, fits, and has a minimap", async ({ app, page }) => {
  await app.open(app.write("m.txt", layers(30)));
  const start = await app.shape("layer2");
  await page.mouse.move(100, 500);
  await page.mouse.down();
  await page.mouse.move(160, 460);
  await page.mouse.up();
  const panned = await app.shape("layer2");
  expect([panned.x - start.x, panned.y - start.y]).toEqual([60, -40]);

  await page.mouse.move(Math.round(panned.x), Math.round(panned.y));
  await page.keyboard.down("Control");
  await page.mouse.wheel(0, -100);
  await page.keyboard.up("Control");
  await expect.poll(async () => (await app.shape("layer2")).w).toBeGreaterThan(start.w * 1.2);
  expect(Math.abs((await app.shape("layer2")).y - panned.y)).toBeLessThan(1);

  const map = await page.locator(".minimap:visible").boundingBox();
  await page.mouse.click(map.x + map.width / 2, map.y + map.height - 4);
  expect((await app.shape("layer29")).y).toBeLessThan(900);

  await app.press("f");
  for (const { y, h } of await app.shapes()) expect(y > 46 && y + h < 900).toBe(true);
  await expect(page.locator(".minimap:visible")).toHaveCount(0);
});

test("draws boxes from afar too", async ({ app }) => {
  await app.open(app.write("m.txt", layers(30)), "#expand=all");
  await app.press("f");
  const product = await app.shape("MatMul");
  expect(product.h).toBeLessThan(6);
  expect(await app.pixel(Math.floor(product.x + product.w / 2), Math.floor(product.y + product.h / 2))).toBe(
    "#0072b2",
  );
});

test("a frame opens and closes under the pointer", async ({ app, page }) => {
  await app.open(app.write("m.txt", layers(30)));
  const closed = await app.shape("layer3");
  await page.mouse.click(closed.x + 2, closed.y + 2);
  const open = await app.shape("layer3");
  expect(await app.titles()).toContain("Tanh");
  expect(open.h).toBeGreaterThan(3 * closed.h);
  expect([open.x, open.y]).toEqual([closed.x, closed.y]);

  const [x, y] = [open.x + open.w - 5, open.y + 200];
  await page.mouse.dblclick(x, y);
  const again = await app.shape("layer3");
  expect(await app.titles()).not.toContain("Tanh");
  expect(again.x < x && x < again.x + again.w && again.y < y && y < again.y + again.h).toBe(true);
});

test("the inspector has attributes, ports with links, and the source's lines", async ({ app }) => {
  const text = weighted();
  await app.open(app.write("m.txt", text));
  await app.click("MatMul");
  await expect(app.field("transpose_x2")).toHaveText("true");
  await expect(app.field("x1")).toContainText("float32 1×8");
  const line = text.split("\n").findIndex((it) => it.includes('"fc"'));
  await expect(app.inspector.getByText(`m.txt:${line}:3`)).toBeVisible();
  await expect(app.inspector.locator("pre > div").nth(1)).toHaveText(`${line + 1}  name: "fc"`);
  await expect(app.inspector.locator("pre > div").last()).toHaveText(/^\d+}$/);
  await app.inspector.getByRole("button", { name: "Relu act" }).click();
  await expect(app.inspector.getByRole("heading", { name: "Relu" })).toBeVisible();
  expect((await app.selected()).title).toBe("Relu");
});

test("an edge is a value with separate fields", async ({ app, page }) => {
  await app.open(app.write("m.txt", weighted()));
  const relu = await app.shape("Relu");
  await page.mouse.click(relu.x + relu.w / 2, relu.y - 10);
  await expect(app.field("dtype")).toHaveText("float32");
  await expect(app.field("shape")).toHaveText("1×8");
  await expect(app.field("layout")).toHaveText("ND");
  await expect(app.field("place")).toHaveText("not in the file");
});

test("a weight is read on demand", async ({ app, page }) => {
  const asked = [];
  page.on("request", (request) => request.url().includes("api/contents") && asked.push(request));
  await app.open(app.write("m.txt", weighted()));
  await app.click("MatMul");
  await expect(app.field("x2")).toContainText("w");
  expect(asked).toHaveLength(0);
  await app.field("x2").getByRole("button", { name: "w", exact: true }).click();
  await expect(app.field("max")).toHaveText("99");
  await expect(app.field("mean")).toHaveText("49.5");
  await expect(app.field("std")).toHaveText("28.8661");
  await expect(app.inspector.locator(".preview")).toContainText("0, 1, 2, 3");
  await expect(app.inspector.locator(".histogram > div")).toHaveCount(40);
});

test("search takes a query and opens the frames on the way to a hit", async ({ app, page }) => {
  await app.open(app.write("m.txt", layers(30)));
  await app.press("/");
  await page.keyboard.type("re:(");
  await expect(page.locator(".hits")).toContainText("bad regular expression");
  await page.getByRole("searchbox").fill("scope:layer25 Tanh > *");
  await expect(page.locator(".hits")).toContainText("2 matches");
  await app.press("Enter");
  await expect(app.inspector).toContainText("layer25/op3");
  const hit = await app.selected();
  expect(hit.title).toBe("Tanh");
  expect(hit.y > 46 && hit.y < 900).toBe(true);
});

test("highlights producers and consumers, and isolates a neighbourhood", async ({ app, page }) => {
  await app.open(
    app.write(
      "m.txt",
      graph(
        op("x", "Data"),
        op("a", "Relu", ["x"]),
        op("b", "Neg", ["a"]),
        op("c", "Exp", ["b"]),
        op("d", "Abs", ["c"]),
        op("e", "Tanh", ["d"]),
        op("side", "MatMul", ["x"]),
      ),
    ),
  );
  await app.click("Neg");
  const [neg, exp, side] = [await app.shape("Neg"), await app.shape("Exp"), await app.shape("MatMul")];
  const isTinted = async ({ x, y, w }, test) =>
    test((await app.pixel(x + w / 2, y - 14)).match(/\w\w/g).map((it) => Number.parseInt(it, 16)));
  expect(await isTinted(neg, ([red, , blue]) => blue > red + 60)).toBe(true);
  expect(await isTinted(exp, ([red, , blue]) => red > blue + 60)).toBe(true);
  expect(await app.pixel(side.x + 8, side.y + 8)).toBe("#0072b2");
  await app.press("h");
  expect(await app.pixel(side.x + 8, side.y + 8)).not.toBe("#0072b2");

  await app.press("i");
  expect(await app.titles()).toEqual(expect.arrayContaining(["x", "Abs"]));
  expect(await app.titles()).not.toContain("Tanh");
  await page.getByRole("button", { name: "More" }).click();
  expect(await app.titles()).toContain("Tanh");
});

test("switches edge labels", async ({ app, page }) => {
  await app.open(app.write("m.txt", weighted()));
  for (const [choice, label] of [
    ["name", "fc"],
    ["both", "fc: 1×8"],
    ["shape", "1×8"],
  ]) {
    await page.getByLabel("Edge labels").selectOption(choice);
    await app.settled();
    expect(await page.evaluate(() => viewer.panes[1].picture.texts.map((text) => text[4]))).toContain(label);
  }
});

test("shows the import warnings, and that the graph is partial", async ({ app, page }) => {
  await app.open(app.write("cut.txt", weighted().slice(0, -40)));
  await expect(page.getByRole("button", { name: /^Partial/ })).toBeVisible();
  await expect(app.inspector.getByRole("region", { name: "Warnings" })).toContainText(/cut\.txt:\d+:\d+/);
});

test("exports the view as it is", async ({ app, page }) => {
  await app.open(app.write("m.txt", layers(30)));
  await app.click("layer1");
  await app.press("Enter");
  const saved = async (format) => {
    const [download] = await Promise.all([
      page.waitForEvent("download"),
      page.getByLabel("Export").selectOption(format),
    ]);
    expect(download.suggestedFilename()).toBe(`m.${format}`);
    return readFileSync(await download.path(), "latin1");
  };
  expect((await saved("svg")).match(/>Tanh<\/text>/g)).toHaveLength(1);
  expect(await saved("png")).toMatch(/^\x89PNG/);
});

test("draws a function that nothing calls", async ({ app, page }) => {
  await app.open(app.write("m.relay", "def @spare(%y) {\n  erf(%y)\n}\n\ndef @main(%x) {\n  exp(%x)\n}\n"));
  await app.inspector.getByRole("button", { name: "spare" }).click();
  expect(await app.titles()).toContain("erf");
  await page.getByRole("button", { name: "Function spare" }).click();
  expect(await app.titles()).toContain("exp");
});

test("a kernel's text can be read", async ({ app }) => {
  await app.open(join(ROOT, "fixtures/tvm/relax-0.27/dump"));
  await app.click("relu");
  await expect(app.inspector.getByRole("region", { name: "Code", exact: true })).toContainText(
    /prim_func.*\n\s*def /,
  );
});
