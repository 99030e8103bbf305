// Like layers, the text beside the picture and the overview.

import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { graph, layers, op, weighted } from "./models";
import { PASSES, ROOT, test } from "./support";

test("like layers are drawn once, and the stepper goes to any of them", async ({ app, page }) => {
  await app.open(app.write("m.txt", layers(30, true)));
  const { x, y, w } = await app.shape("layer0  ×30");
  await page.mouse.click(x + w - 2, y + 2);
  await expect(app.inspector).toContainText("30 like layers");
  expect((await app.selected()).title).toBe("layer1  ×30");
  await app.inspector.getByRole("button", { name: "layer17", exact: true }).click();
  await app.settled();
  await app.press("[");
  await app.reload();
  expect((await app.selected()).title).toBe("layer16  ×30");
  await app.click("Tanh");
  await expect(app.inspector).toContainText("layer16/op3");
});

test("the text is linked both ways with the selection, and aligned in a diff", async ({ app, page }) => {
  await app.open(PASSES, "#stage=2");
  await app.press("x");
  const text = page.getByRole("region", { name: "Text" });
  await text.locator(".line", { hasText: "nn.softmax" }).click({ position: { x: 80, y: 8 } });
  await expect(app.inspector.getByRole("heading", { level: 2 })).toHaveText("nn.softmax");
  await app.press("ArrowUp");
  await expect(text.locator(".row.current")).not.toContainText("nn.softmax");
  await app.press("n", "d");
  await expect(text.locator(".row.removed").first()).toContainText(/batch_norm|dropout/);
  await expect(text.locator(".row.same", { hasText: "nn.softmax" })).toHaveCount(1);
});

test("a million lines scroll to their end", { tag: "@server" }, async ({ app, page }) => {
  await app.open(app.write("m.txt", `fn (%x) {\n${"\n".repeat(1e6)}  tanh(%x)\n}\n`), "#text=dump");
  const text = page.getByRole("region", { name: "Text" });
  await expect(text).toContainText("fn (%x)");
  await app.click("tanh");
  await expect(text.locator(".row.current")).toHaveText("1000002  tanh(%x)");
  await expect(text.locator(".row.current")).toBeInViewport();
  expect(await text.locator(".row").count()).toBeLessThan(200);
});

test("the text shows a kernel's code, and the model's line that the dump quotes", async ({ app, page }) => {
  await app.open(join(ROOT, "fixtures/torch/kernels/debug.tar.xz"), "#stage=2&text=kernel");
  await page.getByRole("searchbox").fill("type:erf");
  await app.press("Enter");
  const text = page.getByRole("region", { name: "Text" });
  await expect(text).toContainText("#include");
  await app.press("Escape", "B");
  await app.inspector.getByRole("button", { name: "transformer.py:21" }).click();
  await expect(text.locator(".row.current")).toContainText(/^21.*gelu/);
});

test("the overview gives totals and faults as links, and charts go by stage", async ({ app, page }) => {
  await app.open(PASSES);
  await expect(app.inspector.getByRole("region", { name: "Totals" })).toContainText(/multiply-adds[\d.]+ M/);
  await expect(page.getByRole("img", { name: "peak memory by stage" })).toContainText("KiB");
  await app.click("nn.conv2d");
  await expect(app.field("multiply-adds")).toHaveText(/^[\d,]+$/);

  await app.open(app.write("dead.txt", "fn (%x) {\n  %0 = exp(%x);\n  tanh(%x)\n}\n"));
  await app.inspector.getByRole("region", { name: "Faults" }).getByRole("button").click();
  expect((await app.selected()).title).toBe("exp");
});

test("an open shape can be bound, and the address keeps it", async ({ app, page }) => {
  await app.open(
    app.write(
      "m.txt",
      "fn (%x: Tensor[(?, 8), float32], %w: Tensor[(4, 8), float32]) {\n  nn.dense(%x, %w)\n}\n",
    ),
  );
  await page.getByLabel("The shape of x").fill("3x8");
  await app.press("Enter");
  await app.reload();
  await expect(app.inspector.getByRole("region", { name: "Totals" })).toContainText("multiply-adds96");
});

test("a weight's row is a link, and a panel can be resized", async ({ app, page }) => {
  await app.open(app.write("m.txt", weighted()));
  const [x, y] = await page.evaluate(() => {
    const pane = viewer.panes[1];
    const shape = pane.picture.shapes.find((it) => it.links);
    const [left, baseline] = shape.texts[shape.links[0][0]];
    const at = pane.camera.toScreen({ x: left + 2, y: baseline - 3 });
    const box = pane.element.getBoundingClientRect();
    return [at.x + box.x, at.y + box.y];
  });
  await page.mouse.click(x, y);
  await expect(app.field("max")).toHaveText("99");

  const before = await app.inspector.boundingBox();
  await page.mouse.move(before.x, 300);
  await page.mouse.down();
  await page.mouse.move(before.x - 120, 300, { steps: 3 });
  await page.mouse.up();
  expect((await app.inspector.boundingBox()).width).toBeCloseTo(before.width + 120, -1);
});

test("an overlay gives the sum and the spread of like layers", async ({ app }) => {
  await app.open(app.write("m.txt", layers(30, true)), "#colour=activations:bytes");
  await app.press("]");
  await expect(app.inspector).toContainText("bytes: 7,680 in all");
  await expect(app.inspector).toContainText("256 each");
});

test("a cut-out's tag leads to its op, and Back to the op that a key walked from", async ({ app }) => {
  await app.open(app.write("m.txt", layers(2)), "#op=0.4&around=0.4&radius=1");
  await app.click("layer0/op5");
  await expect(app.inspector.locator(".heading")).toHaveText("Abslayer0/op5");
  await app.press("ArrowUp");
  await expect(app.inspector.locator(".heading")).toHaveText("Explayer0/op4");
  await app.travel(-1);
  await expect(app.inspector.locator(".heading")).toHaveText("Abslayer0/op5");
});

test("Esc unmarks the table's row, and Enter keeps the keyboard's focus", async ({ app, page }) => {
  await app.open(PASSES, "#table=ops");
  await page.locator(".table .row").nth(1).click();
  await expect(page.locator(".table .row.current")).toHaveCount(1);
  await app.press("Escape");
  await expect(page.locator(".table .row.current")).toHaveCount(0);
  await page.getByRole("button", { name: "Op types" }).focus();
  await app.press("Enter");
  await expect(page.getByRole("button", { name: "Op types", pressed: true })).toBeFocused();
});

test("the statistics of integers have all their digits", async ({ app }) => {
  const bytes = [
    ...new Uint8Array(BigInt64Array.from({ length: 20 }, (_, i) => 9007199254740993n * BigInt(i % 2)).buffer),
  ];
  const data = bytes.map((byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
  const value = `    attr { key: "value" value { t { desc { dtype: DT_INT64 shape { dim: [20] } } data: "${data}" } } }\n`;
  await app.open(app.write("m.txt", graph(op("w", "Const", [], value), op("act", "Relu", ["w"]))));
  await app.click("Relu");
  await app.inspector.locator(".link.value").first().click();
  await expect(app.field("max")).toHaveText("9007199254740993");
});

test("a Send leads to its Recv", async ({ app }) => {
  const event = (stream) => `    stream_id: ${stream}\n    attr { key: "event_id" value { i: 7 } }\n`;
  const ops = [op("x", "Data"), op("tell", "Send", [], event(0)), op("wait", "Recv", [], event(1))];
  await app.open(app.write("m.txt", graph(ops)));
  await app.click("Send");
  await app.inspector.getByRole("region", { name: "The other end of its event" }).getByRole("button").click();
  await expect(app.inspector.locator(".heading")).toHaveText("Recvwait");
});

test("search and the overview use the function that is shown", async ({ app, page }) => {
  const text = "def @spare(%y) {\n  %0 = erf(%y);\n  exp(%0)\n}\n\ndef @main(%x) {\n  exp(%x)\n}\n";
  await app.open(app.write("m.relay", text));
  await app.inspector.getByRole("button", { name: "spare" }).click();
  await app.settled();
  await page.getByRole("searchbox").fill("type:exp");
  await app.press("Enter");
  expect((await app.selected()).title).toBe("exp");
  expect(await app.titles()).toContain("erf");
});

test("a trace keeps the labels of its path", async ({ app, page }) => {
  const path = [op("x", "Data"), op("a", "Relu", ["x"]), op("b", "Tanh", ["x"]), op("c", "Abs", ["b"])];
  await app.open(app.write("m.txt", graph(path)));
  await app.click("Relu");
  await app.press("h");
  const labelled = await page.evaluate(() => {
    const { picture, emphasis } = viewer.panes[1].scene;
    return [...emphasis.labelled].map((line) => picture.shapes[picture.lines[line].from].texts[0][4]);
  });
  expect(new Set(labelled)).toEqual(new Set(["x"]));
});

test("a link in History drops the old base", async ({ app, page }) => {
  await app.open(PASSES, "#stage=3");
  await app.compared();
  await app.click("nn.softmax");
  await page
    .getByRole("button", { name: /Imported/ })
    .first()
    .click({ modifiers: ["Shift"] });
  await expect(page).toHaveURL(/base=0/);
  await app.inspector.getByRole("region", { name: "History" }).locator(".event .link").first().click();
  await expect(page).not.toHaveURL(/base=/);
});

test("History forgets a stage that is deleted", { tag: "@server" }, async ({ app }) => {
  const start = [op("x", "Data"), op("a", "Relu", ["x"])];
  app.write("ge_proto_1_Begin.txt", graph(start));
  app.write("ge_proto_2_Grow.txt", graph(start, op("b", "Tanh", ["a"])));
  const last = app.write("ge_proto_3_Prune.txt", graph(start[0], op("b", "Tanh", ["x"])));
  await app.open(app.folder, "#stage=0");
  await app.click("Relu");
  const history = app.inspector.getByRole("region", { name: "History" });
  await expect(history).toContainText("Prune");
  rmSync(last);
  await expect(history).not.toContainText("Prune");
  await expect(history).toContainText("Grow");
});

test("the plot is painted again for the dark theme", async ({ app, page }) => {
  await app.open(PASSES, "#table=memory");
  await expect(page.locator(".plot .key")).toContainText("Peak");
  const painted = () => page.locator(".plot canvas").evaluate((canvas) => canvas.toDataURL());
  await app.settled();
  const light = await painted();
  await page.evaluate(() => viewer.setTheme(true));
  await expect.poll(painted).not.toBe(light);
});
