import { expect } from "@playwright/test";
import { layers } from "./models";
import { PASSES, test } from "./support";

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
  await expect(page.locator(".legend")).toContainText(/result bytes65,536.*40none/);
  expect([await colourOf("nn.conv2d"), await colourOf("nn.softmax")]).toEqual(["#7c1444", "#fdf0c2"]);
  await page.getByLabel("Colour by").selectOption("types:type");
  await expect(page.locator(".legend .flow").first()).toHaveText("nn.relu");
  expect(await colourOf("nn.relu")).toBe("#0072b2");
});
