// From the command to the first picture, beside Netron and Model Explorer. The browser is already running, and no
// request leaves the machine. Each viewer shows the model as it does by default.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { expect, test } from "@playwright/test";
import { IRSCOPE, test as testWithFolder } from "../test/support";
import { generate, PYTHON } from "./support";

const PATIENCE = 180_000;

const NETRON = `import netron, sys
print("http://%s:%d/" % netron.start(sys.argv[1], ("127.0.0.1", int(sys.argv[2])), browse=False), flush=True)
netron.wait()`;

// It would ask PyPI for a newer version.
const EXPLORER = `import model_explorer, sys
model_explorer.server._check_new_version = lambda *_: {}
config = model_explorer.config().add_model_from_path(sys.argv[1], adapterId="onnx_adapter")
model_explorer.server.start(config=config, host="127.0.0.1", port=int(sys.argv[2]), no_open_in_browser=True,
                            extensions=["model_explorer_onnx"])`;

const isOurPicture = () => globalThis.viewer && !viewer.isBusy;

const VIEWERS = {
  irscope: { words: (path) => [IRSCOPE, path, "--no-browser"], isDrawn: isOurPicture },
  "irscope, all open": {
    words: (path) => [IRSCOPE, path, "--no-browser"],
    hash: "#expand=all",
    isDrawn: isOurPicture,
  },
  Netron: {
    words: (path, port) => [PYTHON, "-c", NETRON, path, port],
    isDrawn: () =>
      document.body?.classList.contains("default") && document.querySelector(".graph-node") !== null,
  },
  "Model Explorer": {
    words: (path, port) => [PYTHON, "-u", "-c", EXPLORER, path, port],
    isDrawn: () => document.querySelector("webgl-renderer canvas") !== null,
  },
};

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return String(port);
}

async function addressFrom(child) {
  for await (const line of createInterface(child.stdout)) {
    if (line.startsWith("http://127.0.0.1")) return line;
  }
  throw new Error("the viewer ended without an address");
}

/** How long it took, and if no picture came of it, how it ended. Then the time is a lower bound. */
async function firstPicture(browser, { words, hash = "", isDrawn }, path) {
  const context = await browser.newContext();
  await context.route(
    (url) => url.hostname !== "127.0.0.1",
    (route) => route.abort(),
  );
  await context.addCookies([{ name: "consent", value: "1", domain: "127.0.0.1", path: "/" }]); // Netron waits for it.
  const page = await context.newPage();
  let hasCrashed = false;
  page.on("crash", () => {
    hasCrashed = true;
  });
  // Netron forbids `eval`, so the page watches itself.
  await page.addInitScript(`(function watch() {
    requestAnimationFrame((${isDrawn})() ? () => console.log("drawn") : watch);
  })()`);
  const [program, ...rest] = words(path, await freePort());
  const start = performance.now();
  const child = spawn(program, rest, { stdio: ["ignore", "pipe", "ignore"] });
  try {
    const drawn = page.waitForEvent("console", {
      predicate: (it) => it.text() === "drawn",
      timeout: PATIENCE,
    });
    await page.goto((await addressFrom(child)) + hash, { waitUntil: "commit" });
    await drawn;
    return { ms: performance.now() - start, failure: "" };
  } catch (error) {
    if (error.name !== "TimeoutError" && !hasCrashed) throw error;
    return { ms: performance.now() - start, failure: hasCrashed ? ", tab crashed" : ", stopped" };
  } finally {
    child.kill("SIGKILL");
    await context.close();
  }
}

// Model Explorer needs WebGL.
test.use({
  launchOptions: async ({ launchOptions }, use) =>
    use({ ...launchOptions, args: ["--enable-unsafe-swiftshader", "--disable-gpu"] }),
});

for (const layers of [4, 35, 135]) {
  const ops = 52 * layers + 4;
  testWithFolder(`peers at ${ops} ops`, async ({ app, browser }) => {
    test.setTimeout(3 * PATIENCE);
    const path = join(app.folder, "decoder.onnx");
    generate("models.py", path, String(layers));
    const times = {};
    for (const [name, viewer] of Object.entries(VIEWERS)) {
      const runs = [await firstPicture(browser, viewer, path)];
      while (runs.length < 3 && runs[0].ms < 30_000) runs.push(await firstPicture(browser, viewer, path));
      const median = runs.toSorted((a, b) => a.ms - b.ms)[runs.length >> 1];
      if (name.startsWith("irscope")) expect(runs.filter((it) => it.failure)).toEqual([]);
      times[name] = median.ms;
      const ratio = (times[name] / times.irscope).toFixed(1);
      console.log(
        `${ops} ops: ${name}${median.failure}`.padEnd(40),
        times[name].toFixed(0).padStart(7),
        `ms, ${ratio}× ours`,
      );
    }
    expect.soft(times["Model Explorer"]).toBeGreaterThan(times.irscope);
    // Netron shows every op, so ours must too.
    expect.soft(times.Netron / times["irscope, all open"]).toBeGreaterThan(ops > 7000 ? 50 : 1);
  });
}
