// What only the browser build has.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { layers, NASTY, nasty, writeHeavyOnnx } from "./models";
import { PASSES, ROOT, SITE, test } from "./support";

const START = pathToFileURL(SITE).href;

/** A web server with no special headers. */
async function host(app, respond) {
  const server = createServer(respond).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = `http://127.0.0.1:${server.address().port}/`;
  app.servers.push({ address, stop: () => server.close().closeAllConnections() });
  return address;
}

/** Adds up the bytes that the page's workers read from files. */
async function countReads(page) {
  await page.addInitScript(() => {
    const prefix = `const { readAsArrayBuffer } = FileReaderSync.prototype;
      globalThis.bytesRead = 0;
      FileReaderSync.prototype.readAsArrayBuffer = function (blob) {
        bytesRead += blob.size;
        return readAsArrayBuffer.call(this, blob);
      };`;
    globalThis.Blob = class extends Blob {
      constructor(parts, options) {
        super(options?.type === "text/javascript" ? [prefix, ...parts] : parts, options);
      }
    };
  });
  return () =>
    page
      .workers()
      .at(-1)
      .evaluate(() => bytesRead);
}

test("says what it is, and opens each example with one request in all @site", async ({ app, page }) => {
  const requests = [];
  const address = await host(app, (request, response) => {
    requests.push(request.url);
    response.setHeader("Content-Type", "text/html").end(readFileSync(SITE));
  });
  await page.goto(address);
  await expect(page.getByRole("dialog")).toContainText("shows what a deep-learning compiler did");
  await expect(page.getByRole("dialog")).toContainText("Nothing is uploaded");
  const titles = [];
  for (const example of await page.locator(".examples button").all()) {
    await example.click();
    await expect(page.getByRole("dialog", { name: "Open" })).toBeHidden();
    expect((await app.titles()).length).toBeGreaterThan(2);
    titles.push(await page.title());
    await page.getByRole("button", { name: "Open…" }).click();
  }
  expect(new Set(titles).size).toBe(4);
  await app.pick(PASSES);
  await expect(page).toHaveTitle("passes · irscope");
  expect(requests).toEqual(["/"]);
  // The page's policy forbids a request, even to its own server.
  expect(
    await page.evaluate(() =>
      fetch("/x").then(
        () => "sent",
        () => "refused",
      ),
    ),
  ).toBe("refused");
  expect(app.faults.splice(0).join()).toContain("Content Security Policy");
});

test("takes a folder, several files or an archive by a drop @site", async ({ app, page }) => {
  await page.goto(START);
  const devtools = await page.context().newCDPSession(page);
  const stagesOf = async (title, ...files) => {
    for (const type of ["dragEnter", "dragOver", "drop"])
      await devtools.send("Input.dispatchDragEvent", {
        type,
        x: 700,
        y: 250,
        data: { items: [], files, dragOperationsMask: 1 },
      });
    await expect(page).toHaveTitle(`${title} · irscope`);
    await app.settled();
    return page.evaluate(() => viewer.session.stages.length);
  };
  expect(await stagesOf("passes", PASSES)).toBe(6);
  expect(
    await stagesOf(
      "0_Imported.relay and 1 more file",
      join(PASSES, "5_FuseOps.relay"),
      join(PASSES, "0_Imported.relay"),
    ),
  ).toBe(2);
  spawnSync("tar", ["czf", join(app.folder, "转储.tar.gz"), "-C", PASSES, "."]);
  expect(await stagesOf("转储.tar.gz", join(app.folder, "转储.tar.gz"))).toBe(6);
});

test("a file that is no graph leaves the first screen, with the cause @site", async ({ app, page }) => {
  await page.goto(START);
  await app.pick(app.write("notes.txt", "hello"));
  await expect(page.getByRole("dialog")).toContainText("notes.txt: unknown format");
  await app.pick(app.write("<b>.txt", nasty()));
  await page.getByRole("searchbox").fill("owned");
  await expect(page.locator(".hits")).toContainText(NASTY);
  await expect(page.locator("img")).toHaveCount(0);
});

test("a profile and options can be added to an open graph @site", async ({ app, page }) => {
  await app.open(join(ROOT, "fixtures/onnx/loop.onnx"));
  await app.pick(join(ROOT, "fixtures/pytorch/profiles", "trace.json.gz"));
  await expect(page.locator(".table")).toContainText("aten::");
  await page.getByRole("button", { name: "Open…" }).click();
  await page.getByLabel("Options").fill("--graph-id 7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("dialog", { name: "Open" })).toContainText("--graph-id 7 fits no graph");
});

test("a model of 2 GB opens with its weights unread, and one is read on demand @site", async ({
  app,
  page,
}) => {
  const bytesRead = await countReads(page);
  await app.open(writeHeavyOnnx(join(app.folder, "heavy.onnx"), 50, 42e6, 7));
  expect(await app.titles()).toContain("Sum");
  expect(await bytesRead()).toBeLessThan(10e6);
  const contents = await page.evaluate(async () => {
    const { operands } = await viewer.ask("op", { stage: 0, op: 0 });
    return viewer.ask("contents", { stage: 0, value: operands[49].value.id });
  });
  expect(Number(contents.max)).toBe(7);
  expect(await bytesRead()).toBeLessThan(55e6);
});

test("a file of external weights is not read either, however large @site", async ({ app, page }) => {
  const bytesRead = await countReads(page);
  mkdirSync(join(app.folder, "model"));
  const entry = (key, value) => `external_data { key: "${key}" value: "${value}" }`;
  app.write(
    "model/m.textproto",
    `ir_version: 8 graph { node { input: "w" output: "y" op_type: "Neg" } output { name: "y" }
    initializer { name: "w" data_type: 1 dims: 100 data_location: EXTERNAL ${entry("location", "w.data")} ${entry("offset", 3e9)} } }`,
  );
  truncateSync(app.write("model/w.data", ""), 3e9);
  appendFileSync(join(app.folder, "model/w.data"), new Float32Array(100).fill(7));
  await app.open(join(app.folder, "model"));
  await app.click("Neg");
  await app.inspector.getByRole("button", { name: "w", exact: true }).click();
  await expect(app.field("mean")).toHaveText("7");
  expect(await bytesRead()).toBeLessThan(10e6);
});

test("weights that were never in memory are compared all the same @site", async ({ app, page }) => {
  mkdirSync(join(app.folder, "dumps"));
  [1, 1, 2].forEach((mark, i) => {
    writeHeavyOnnx(join(app.folder, `dumps/${i}_Pass.onnx`), 2, 20e6, mark);
  });
  await app.open(join(app.folder, "dumps"));
  await app.compared();
  expect(await page.evaluate(() => viewer.session.stages.slice(1).map((stage) => stage.verdict))).toEqual([
    "same",
    "different",
  ]);
});

test("past what a browser holds, it says so and how to install irscope @site", async ({ app, page }) => {
  truncateSync(app.write("huge.log", "module {\n"), 5e9);
  await page.goto(START);
  await app.pick(join(app.folder, "huge.log"));
  await expect(page.getByRole("alert").first()).toContainText(
    /huge.log: That is more than a browser can hold.*pip install/,
  );
});

test("long work shows its progress, and can be cancelled @site", async ({ app, page }) => {
  await app.open(PASSES);
  await app.compared();
  // An endless loop stands for a long layout.
  void page
    .workers()
    .at(-1)
    .evaluate(() => {
      for (;;);
    })
    .catch(() => {});
  await page
    .getByRole("button", { name: /FuseOps/ })
    .first()
    .click();
  await expect(page.getByRole("status")).toContainText(/Drawing: \d s/);
  await page.getByRole("button", { name: "Cancel" }).click();
  await expect(page.locator(".failure")).toContainText("Cancelled");
  await expect(page.getByRole("status")).toBeHidden();
  await page.getByRole("button", { name: "Try again" }).click();
  await expect.poll(async () => (await app.titles()).join()).toContain("fused");
});

test("works in Firefox, from a file @site", async ({ app }) => {
  test.skip(spawnSync("firefox-esr", ["--version"]).status !== 0, "Firefox is not installed");
  let report = (_what) => {};
  const reported = new Promise((resolve) => {
    report = resolve;
  });
  const address = await host(app, (request, response) => {
    if (request.url.startsWith("/done?")) report(decodeURIComponent(request.url.slice(6)));
    response.end();
  });
  // Playwright cannot drive an ordinary Firefox, so the page drives itself, and leaves with what it saw.
  const script = async (model, address) => {
    const until = async (isDone) => {
      while (!isDone()) await new Promise((resolve) => setTimeout(resolve, 50));
    };
    const leave = (what) => location.assign(`${address}done?${encodeURIComponent(what)}`);
    addEventListener("unhandledrejection", (event) => leave(event.reason));
    document.querySelector(".examples button").click();
    await until(() => globalThis.viewer?.session.stages.every((stage) => stage.first !== undefined));
    const changed = viewer.session.stages.filter((stage) => stage.changed > 0).length;
    const input = document.querySelector("input[name=files]");
    const transfer = new DataTransfer();
    transfer.items.add(new File([model], "m.txt"));
    Object.assign(input, { files: transfer.files }).dispatchEvent(new Event("change"));
    await until(() => viewer.session.title === "m.txt" && !viewer.isBusy);
    const png = await viewer.source.image({ stage: 0, drop: 1 }, "png");
    leave(`${changed} stages changed, ${viewer.panes[1].picture.shapes.length} shapes, ${png.type}`);
  };
  const file = app.write(
    "page.html",
    `${readFileSync(SITE)}<script>(${script})(${JSON.stringify(layers(1))}, "${address}")</script>`,
  );
  // Firefox's own requests go to this test's server too, as their proxy.
  const { port } = new URL(address);
  const preferences = {
    type: 1,
    http: "127.0.0.1",
    http_port: Number(port),
    ssl: "127.0.0.1",
    ssl_port: Number(port),
    failover_direct: false,
    allow_bypass: false,
  };
  mkdirSync(join(app.folder, "profile"));
  app.write(
    "profile/user.js",
    Object.entries(preferences)
      .map(([key, value]) => `user_pref("network.proxy.${key}", ${JSON.stringify(value)});\n`)
      .join(""),
  );
  const firefox = spawn(
    "firefox-esr",
    ["--headless", "--no-remote", "--profile", join(app.folder, "profile"), pathToFileURL(file).href],
    {
      env: { ...process.env, HOME: app.folder },
      stdio: "ignore",
      detached: true,
    },
  );
  app.servers.push({ address, stop: () => process.kill(-firefox.pid, "SIGKILL") });
  expect(await reported).toMatch(/^4 stages changed, (9|1\d) shapes, image\/png$/);
});
