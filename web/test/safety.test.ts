import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readFileSync, truncateSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect } from "@playwright/test";
import { layers, NASTY, nasty } from "./models";
import { PASSES, run, test } from "./support";

/** The path goes exactly as given. */
async function ask(server, path, { headers = {}, method = "GET", body = "" } = {}) {
  const { hostname, port, pathname } = new URL(server.address);
  const [response] = await once(
    request({
      hostname,
      port,
      path: path.startsWith("/") ? path : pathname + path,
      headers,
      method,
      agent: false,
    }).end(body),
    "response",
  );
  return {
    status: response.statusCode,
    headers: response.headers,
    text: Buffer.concat(await response.toArray()).toString(),
  };
}

const statusOf = async (...question) => (await ask(...question)).status;

test("listens on loopback, on a free port, behind a random token @server", async ({ app }) => {
  const [one, two] = [await app.serve([PASSES]), await app.serve(["view", PASSES])];
  expect(one.address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
  const [first, second] = [new URL(one.address), new URL(two.address)];
  expect(first.port === second.port || first.pathname === second.pathname).toBe(false);
  expect(await statusOf(one, "api/session")).toBe(200);
  for (const path of ["/", "/api/session", `${second.pathname}api/session`])
    expect(await statusOf(one, path)).toBe(403);
  expect(run("view", PASSES, "--port", first.port)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining("cannot listen"),
  });
});

test("checks Host and Origin, and sets a content security policy @server", async ({ app }) => {
  const server = await app.serve([PASSES]);
  const withHeaders = (headers) => statusOf(server, "api/session", { headers });
  expect(await withHeaders({ Host: "localhost:9", Origin: "http://localhost:9" })).toBe(200);
  expect(await withHeaders({ Host: "rebound.example" })).toBe(403);
  expect(await withHeaders({ Origin: "http://other.example" })).toBe(403);
  expect(await withHeaders({ Origin: "null" })).toBe(403);
  expect((await ask(server, "")).headers["content-security-policy"]).toContain(
    "default-src 'none'; script-src 'self'",
  );
});

test("serves only what was opened, and a bad request gets a 4xx @server", async ({ app }) => {
  const server = await app.serve([app.copyOfPasses()]);
  const secret = app.write("secret.relay", "fn (%x) { erf(%x) }");
  const bad = [
    "../secret.relay",
    "%2e%2e/secret.relay",
    "0_Imported.relay",
    "api/nothing",
    "api/picture",
    `api/picture?stage=${secret}`,
    "api/picture?stage=6",
    "api/picture?stage=-1",
    "api/picture?stage=1&base=1",
    "api/picture?stage=0&open=%00",
    "api/picture?stage=0&expand=x",
    "api/picture?stage=0&focus=999&focus_stage=0",
    "api/op?stage=0&op=4294967295",
    "api/value?stage=0&value=1e3",
    "api/table?stage=0&table=x",
    "api/table?stage=0&table=ops&count=99999",
    "api/export?stage=0&format=exe",
    `api/search?stage=0&query=${"x".repeat(9000)}`,
  ];
  for (const path of bad) expect(Math.floor((await statusOf(server, path)) / 100), path.slice(0, 60)).toBe(4);
  expect(await statusOf(server, "api/session", { method: "DELETE" })).toBe(405);
  expect(await statusOf(server, "api/drop", { method: "POST", body: "x" })).toBe(400);
  const ranged = await ask(server, "api/graph?stage=0", { headers: { Range: "bytes=0-99999" } });
  expect(JSON.parse(ranged.text).ops).toBe(10);
});

test("with no display, prints the ssh line @server", async ({ app }) => {
  const server = await app.serve([PASSES]);
  const { port } = new URL(server.address);
  await expect.poll(() => server.remarks).toContain(`ssh -L ${port}:127.0.0.1:${port} `);
});

test("the browser's command line gets an address that works only once @server", async ({ app }) => {
  const browser = app.write("browser", '#!/bin/sh\necho "$1" > "$0.part" && mv "$0.part" "$0.url"\n');
  chmodSync(browser, 0o755);
  const server = await app.serve([PASSES], { BROWSER: browser });
  await expect.poll(() => existsSync(`${browser}.url`)).toBe(true);
  const launch = new URL(readFileSync(`${browser}.url`, "utf8"));
  expect(server.address).not.toContain(launch.pathname);
  await app.visit(launch.href);
  expect(await app.titles()).toContain("nn.batch_norm");
  expect(await statusOf(server, launch.pathname)).toBe(403);
});

test("names stay text, served and offline @server", async ({ app, page }) => {
  const model = app.write("<b>.txt", nasty());
  run("draw", model, "-o", join(app.folder, "m.html"));
  for (const address of [
    (await app.serve([model])).address,
    pathToFileURL(join(app.folder, "m.html")).href,
  ]) {
    await app.visit(address);
    await page.getByRole("searchbox").fill("owned");
    await expect(page.locator(".hits")).toContainText(NASTY);
    await app.press("Enter");
    await expect(app.inspector.locator(".name")).toHaveText(NASTY);
    await expect(page).toHaveTitle("<b>.txt · irscope");
    await expect(page.locator("img, b")).toHaveCount(0);
  }
});

test("a slow picture blocks neither other requests nor Ctrl-C @server", async ({ app }) => {
  // A stage that is a pipe with no writer takes for ever.
  mkdirSync(join(app.folder, "dumps"));
  for (const name of ["1_A", "2_B"]) app.write(`dumps/ge_proto_${name}.txt`, layers(2));
  const server = await app.serve([join(app.folder, "dumps")]);
  app.replaceWithPipe("dumps/ge_proto_2_B.txt");
  const slow = ask(server, "api/picture?stage=1").then(
    () => "answered",
    () => "cut off",
  );
  for (let i = 0; i < 5; ++i) expect(await statusOf(server, "api/picture?stage=0")).toBe(200);
  server.child.kill("SIGINT");
  expect(await once(server.child, "exit")).toEqual([0, null]);
  expect(await slow).toBe("cut off");
});

test("lives on when an open file is cut short @server", async ({ app }) => {
  const model = app.write("m.txt", layers(30));
  const server = await app.serve([model]);
  expect(await statusOf(server, "api/picture?stage=0")).toBe(200);
  truncateSync(model, 0);
  expect(await statusOf(server, "api/op?stage=0&op=200")).toBe(200);
  expect(JSON.parse((await ask(server, "api/session")).text).trouble).toContain("empty");
});
