import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { graph, layers, op, weighted } from "./models";
import { PASSES, test } from "./support";

test("arrows go along edges, and ? lists the keys", async ({ app, page }) => {
  await app.open(
    app.write(
      "m.txt",
      graph(op("x", "Data"), op("a", "Relu", ["x"]), op("b", "Neg", ["a"]), op("c", "Exp", ["a"])),
    ),
  );
  await app.click("Relu");
  await app.press("ArrowDown");
  const first = (await app.selected()).title;
  await app.press("ArrowRight");
  expect([first, (await app.selected()).title].sort()).toEqual(["Exp", "Neg"]);
  await app.press("ArrowUp", "ArrowUp");
  expect((await app.selected()).title).toBe("x");
  await app.press("?");
  await expect(page.getByRole("dialog")).toContainText("Next and previous stage");
});

test("the address holds the stage, the selection and the open frames; back and forward work", async ({
  app,
}) => {
  app.write("1.txt", layers(29));
  app.write("2.txt", layers(30));
  await app.open(app.folder, "#stage=1");
  await app.click("layer2");
  await app.press("Enter");
  await app.click("Neg");
  await app.reload();
  expect((await app.selected()).title).toBe("Neg");
  expect(await app.titles()).toContain("layer29");
  await app.travel(-1);
  await app.travel(-1);
  await expect.poll(() => app.titles()).not.toContain("Neg");
  await app.travel(1);
  await expect.poll(() => app.titles()).toContain("Neg");
});

test("a malformed address opens the first stage", async ({ app }) => {
  await app.open(PASSES, "#stage=99&op=7.x&mode=%3Cb%3E&open=!&table=no&colour=no:no&base=42");
  expect(await app.titles()).toContain("nn.batch_norm");
});

test("is dark if the system is, and remembers a choice", async ({ app, page }) => {
  await page.emulateMedia({ colorScheme: "dark" });
  await app.open(PASSES);
  expect(await app.pixel(320, 500)).toBe("#14181f");
  await page.getByRole("button", { name: "Light or dark" }).click();
  await app.reload();
  expect(await app.pixel(320, 500)).toBe("#ffffff");
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(255, 255, 255)");
});

test("a dropped file opens, and back returns", async ({ app, page }) => {
  const drop = (name, text) =>
    page.evaluate(
      ([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
      },
      [name, text],
    );
  await app.open(PASSES);
  await drop("notes.txt", "hello");
  await expect(page.locator(".toast")).toContainText("notes.txt");
  await drop("模型.txt", weighted());
  await expect.poll(() => app.titles()).toContain("MatMul");
  await expect(page).toHaveTitle("模型.txt · irscope");
  await app.travel(-1);
  await expect.poll(() => app.titles()).toContain("nn.batch_norm");
});

test("a dropped folder opens @server", async ({ app, page }) => {
  await app.open(app.write("m.txt", weighted()));
  const devtools = await page.context().newCDPSession(page);
  for (const type of ["dragEnter", "dragOver", "drop"])
    await devtools.send("Input.dispatchDragEvent", {
      type,
      x: 700,
      y: 250,
      data: { items: [], files: [PASSES], dragOperationsMask: 1 },
    });
  await expect(page).toHaveTitle("passes · irscope");
  await expect(page.getByRole("button", { name: /FuseOps/ })).toBeVisible();
});

test("a file that changes and a folder that grows are picked up @server", async ({ app, page }) => {
  const folder = app.copyOfPasses();
  await app.open(folder);
  await app.compared();
  app.write(
    "passes/6_Mine.relay",
    readFileSync(join(folder, "5_FuseOps.relay"), "utf8").replace("nn.softmax", "sigmoid"),
  );
  await expect(page.getByRole("button", { name: /Mine/ })).toContainText("nn.softmax → sigmoid");
  await app.click("nn.softmax");
  app.write("passes/0_Imported.relay", "fn (%x) { erf(%x) }");
  await expect.poll(() => app.titles()).toContain("erf");
  expect(await app.selected()).toBeUndefined();
  await expect(app.inspector.locator(".heading")).toContainText("Imported");
  // A request about the selected op may have been under way when its file changed, and is then refused.
  await page.close();
  expect(app.faults.splice(0).filter((fault) => !fault.includes("400"))).toEqual([]);
});

test("an id from an old bookmark is dropped", async ({ app, page }) => {
  await app.open(PASSES, "#stage=2&op=2.999");
  expect(await app.titles()).toContain("nn.batch_norm");
  await expect(page).toHaveURL(/#stage=2$/);
  expect(app.faults.splice(0)).toEqual(app.isSite ? [] : [expect.stringContaining("400")]);
});

test("works where the browser denies storage, as in a notebook's frame", async ({ app, page }) => {
  await page.addInitScript(() =>
    Object.defineProperty(window, "localStorage", {
      get: () => {
        throw new Error("denied");
      },
    }),
  );
  await app.open(PASSES);
  expect(await app.titles()).toContain("nn.softmax");
});
