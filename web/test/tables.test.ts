import { join } from "node:path";
import { expect } from "@playwright/test";
import { layers, npy } from "./models";
import { PASSES, ROOT, test } from "./support";

test("the table sorts, and is linked both ways with the graph", async ({ app, page }) => {
  await app.open(app.write("m.txt", layers(30)));
  await app.press("t");
  const table = page.getByRole("region", { name: "Table" });
  await expect(table).toContainText("241 rows");
  await table.getByRole("button", { name: "id", exact: true }).click();
  await expect(table.locator(".row").first()).toContainText("layer29/op7");
  await table.getByRole("button", { name: /layer29\/op3/ }).click();
  expect((await app.selected()).title).toBe("Tanh");

  await page.getByRole("searchbox").fill("layer1/op1");
  await app.press("Enter");
  await expect(table.locator(".row.current")).toContainText("layer1/op1");
  await expect(table.locator(".row.current")).toBeInViewport();

  await table.getByRole("button", { name: "Op types" }).click();
  await expect(table.locator(".row.current")).toHaveText("Relu30");
});

test("colours by any column, with a legend", async ({ app, page }) => {
  await app.open(PASSES);
  const colourOf = async (title) => {
    const { x, y } = await app.shape(title);
    return app.pixel(x + 6, y + 10);
  };
  await page.getByLabel("Colour by").focus();
  await page.getByLabel("Colour by").selectOption("ops:result bytes");
  await expect(page.locator(".legend")).toContainText(/result bytes65,664.*40none/);
  expect([await colourOf("nn.batch_norm"), await colourOf("nn.softmax")]).toEqual(["#7c1444", "#fdf0c2"]);
  await page.getByLabel("Colour by").selectOption("types:type");
  await expect(page.locator(".legend .flow").first()).toHaveText("nn.relu");
  expect(await colourOf("nn.relu")).toBe("#0072b2");
});

test("the plot of memory zooms, and a click on a tensor leads to its op", async ({ app, page }) => {
  await app.open(PASSES, "#table=memory");
  await expect(page.locator(".plot .key")).toContainText(/Peak .* an estimate from liveness/);
  const largest = () =>
    page.evaluate(() => {
      const { plot } = tables;
      const mark = plot.plot.marks.reduce((a, b) => (b[3] - b[2] > a[3] - a[2] ? b : a));
      const [left, top, width, height] = plot.boxOf(mark);
      const canvas = plot.canvas.getBoundingClientRect();
      return { x: canvas.x + left + width / 2, y: canvas.y + top + height / 2, width };
    });
  const before = await largest();
  await page.mouse.move(before.x, before.y);
  await page.mouse.wheel(0, -400);
  await expect.poll(async () => (await largest()).width).toBeGreaterThan(2 * before.width);
  await page.mouse.click(before.x, before.y);
  await expect(page.locator(".plot .caption")).toContainText("bytes 65,664");
  expect((await app.selected()).title).toBe("nn.batch_norm");
});

test("streams become lanes", async ({ app, page }) => {
  await app.open(join(ROOT, "fixtures/ge/dumps"), "#stage=5");
  await page.getByRole("button", { name: "Stream lanes" }).click();
  await expect.poll(() => app.titles()).toEqual(expect.arrayContaining(["stream 0", "stream 1", "Send"]));
});

test("a profile opens as a table and an overlay", async ({ app, page }) => {
  const profile = join(ROOT, "fixtures/megengine/profile.json.gz");
  await app.open(profile, "", { profiles: [profile] });
  await expect(page.locator(".legend")).toContainText("coloured by time");
  await page.locator(".table .row", { hasText: "ConvBiasForward" }).first().click();
  await expect.poll(async () => (await app.selected())?.title).toBe("ConvBias");
});

test("the running share follows the order of the rows", async ({ app, page }) => {
  await app.open(PASSES, "#table=weights");
  const table = page.getByRole("region", { name: "Table" });
  await table.getByRole("button", { name: "name", exact: true }).click();
  await expect(table.locator(".head")).toContainText("name ↑");
  const column = (await table.locator(".head button").allTextContents()).indexOf("running share");
  const shares = await table.locator(`.row > :nth-child(${column + 1})`).allTextContents();
  const numbers = shares.map((text) => Number.parseFloat(text.replace("<", "")));
  expect(numbers).toEqual(numbers.toSorted((a, b) => a - b));
  expect(numbers.at(-1)).toBe(100);
});

test("the caption of a plot stays under it", async ({ app, page }) => {
  await app.open(PASSES, "#table=memory");
  await expect(page.locator(".plot .caption")).toContainText("Click a mark");
  const [area, caption] = await Promise.all(
    [".area", ".caption"].map((part) => page.locator(`.plot ${part}`).boundingBox()),
  );
  expect(caption.y).toBeGreaterThanOrEqual(area.y + area.height - 1);
});

test("a comparison is made again when one of its runs changes @server", async ({ app, page }) => {
  const runs = [app.write("a.npy", npy(1)), app.write("b.npy", npy(1))];
  await app.open(app.write("m.txt", layers(1)), "", { runs });
  await expect(page.locator(".table .row")).toContainText("ok");
  app.write("b.npy", npy(2));
  await expect(page.locator(".table .row")).toContainText("differs");
});

test("a table's controls roll it up, and its plot follows", async ({ app, page }) => {
  await app.open(PASSES, "#table=compute");
  const table = page.getByRole("region", { name: "Table" });
  await expect(table.locator(".head")).toContainText("inputs");
  await table.getByLabel("by").selectOption("type");
  await expect(table.locator(".head")).toContainText("ops");
  await expect(table.locator(".row", { hasText: "nn.conv2d" })).toHaveCount(1);
  await expect.poll(() => page.evaluate(() => tables.plot.plot.x.title)).toContain("ops");
});

test("the passes table finds where a query stops matching, and leads there", async ({ app, page }) => {
  await app.open(PASSES, "#table=passes");
  const table = page.getByRole("region", { name: "Table" });
  await table.getByLabel("where").fill("type:nn.batch_norm");
  await table.getByLabel("where").press("Enter");
  await expect(table.locator(".notes")).toContainText("stops matching at stage 3");
  await table.locator(".row", { hasText: "SimplifyInference" }).click();
  await expect.poll(() => page.evaluate(() => viewer.state.stage)).toBe(3);
});

test("a finding leads to its op, which the next table shows", async ({ app, page }) => {
  await app.open(join(ROOT, "examples/broken.relay"), "#table=check");
  const table = page.getByRole("region", { name: "Table" });
  await table.locator(".row").last().click();
  await expect.poll(() => app.selected()).toBeTruthy();
  await table.getByRole("button", { name: "Selected op" }).click();
  await expect(table.locator(".row").first()).toContainText("operand");
});

test("two profiles open as what got slower", async ({ app, page }) => {
  const profile = join(ROOT, "fixtures/megengine/profile.json.gz");
  await app.open(profile, "", { profiles: [profile, profile] });
  await expect(page.locator(".legend")).toContainText("coloured by time added");
  await page.locator(".table .row", { hasText: "ConvBiasForward" }).first().click();
  await expect.poll(async () => (await app.selected())?.title).toBe("ConvBias");
});

test("two runs open as a comparison", async ({ app, page }) => {
  const runs = [app.write("a.npy", npy(1)), app.write("b.npy", npy(2))];
  await app.open(app.write("m.txt", layers(1)), "", { runs });
  await expect(page.locator(".table .row")).toContainText("differs");
});
