// Starts the real program or opens the browser build, and looks into the page's canvas through the viewer's own objects.

import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdtempSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { test as base, expect } from "@playwright/test";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const IRSCOPE = process.env.IRSCOPE ?? join(ROOT, "build/irscope");
export const PASSES = join(ROOT, "examples/passes");
export const SITE = join(ROOT, "dist/site/index.html");

export function run(...words) {
  return spawnSync(IRSCOPE, words, { encoding: "utf8" });
}

export async function serve(words, env = {}) {
  const child = spawn(IRSCOPE, words, {
    env: { ...process.env, DISPLAY: "", WAYLAND_DISPLAY: "", BROWSER: "", ...env },
  });
  const server = { child, stop: () => child.kill(), address: "", remarks: "" };
  child.stderr.on("data", (text) => {
    server.remarks += text;
  });
  const [line] = await Promise.race([once(child.stdout, "data"), once(child, "close")]);
  server.address = String(line).trim();
  if (!server.address.startsWith("http")) throw new Error(server.remarks);
  return server;
}

/** The shapes with their titles and their places in the window. */
export function shapesIn(page, side = 1) {
  return page.evaluate((side) => {
    const pane = viewer.panes[side];
    const box = pane.element.getBoundingClientRect();
    const { scale } = pane.camera;
    return pane.picture.shapes.map((shape) => {
      const { x, y } = pane.camera.toScreen(shape);
      const isSelected = shape === pane.selected;
      return {
        title: shape.texts[0][4],
        look: shape.look,
        x: x + box.x,
        y: y + box.y,
        w: shape.w * scale,
        h: shape.h * scale,
        isSelected,
      };
    });
  }, side);
}

export class Driver {
  servers = [];
  faults = [];

  constructor(page, folder, isSite) {
    this.isSite = isSite;
    this.page = page;
    this.folder = folder;
    this.inspector = page.getByRole("complementary", { name: "Inspector" });
  }

  write(name, content) {
    writeFileSync(join(this.folder, name), content);
    return join(this.folder, name);
  }

  replaceWithPipe(name) {
    rmSync(join(this.folder, name));
    spawnSync("mkfifo", [join(this.folder, name)]);
  }

  copyOf(path, folder = mkdtempSync(join(this.folder, "copy-"))) {
    cpSync(path, join(folder, basename(path)), { recursive: true });
    return join(folder, basename(path));
  }

  copyOfPasses() {
    return this.copyOf(PASSES, this.folder);
  }

  async serve(words, env) {
    this.servers.push(await serve(words, env));
    return this.servers.at(-1);
  }

  /** `profiles` are none, one, or an earlier and a later one. `runs` are none or two. */
  async open(path, hash = "", { profiles = [], runs = [] } = {}) {
    this.path = path;
    if (!this.isSite) {
      const flags = [
        ...profiles.flatMap((profile) => ["--profile", profile]),
        ...(runs.length > 0 ? ["--compare", ...runs] : []),
      ];
      await this.visit((await this.serve([path, ...flags])).address + hash);
      return;
    }
    await this.page.goto(pathToFileURL(SITE).href + hash);
    const extras = [
      ...profiles.toReversed().map((it, i) => [it, ["profile", "earlier"][i]]),
      ...runs.map((it, i) => [it, ["expected", "actual"][i]]),
    ];
    for (const [extra, name] of extras) await this.pick(extra, name, `${name}-folder`);
    await this.pick(path);
    await this.settled();
  }

  /** Gives a file or a folder to a picker of the first screen. */
  pick(path, forFiles = "files", forFolder = "folder") {
    return this.page
      .locator(`input[name="${statSync(path).isDirectory() ? forFolder : forFiles}"]`)
      .setInputFiles(path);
  }

  /** A page forgets its files, so there they are picked again. */
  async reload() {
    await this.page.reload();
    if (this.isSite) await this.pick(this.path);
    await this.settled();
  }

  async visit(address) {
    await this.page.goto(address);
    await this.settled();
  }

  settled() {
    return this.page.waitForFunction(() => globalThis.viewer && !viewer.isBusy);
  }

  compared() {
    return this.page.waitForFunction(() => viewer.session.stages.every((stage) => stage.first !== undefined));
  }

  async shapes(side = 1) {
    await this.settled();
    return shapesIn(this.page, side);
  }

  async titles(side = 1) {
    return (await this.shapes(side)).map((shape) => shape.title);
  }

  async shape(title, side = 1) {
    const found = (await this.shapes(side)).find((shape) => shape.title === title);
    expect(found, `a shape called ${title}`).toBeDefined();
    return found;
  }

  async selected(side = 1) {
    return (await this.shapes(side)).find((shape) => shape.isSelected);
  }

  async click(title, side = 1) {
    const { x, y, w } = await this.shape(title, side);
    await this.page.mouse.click(x + w / 2, y + 10);
    await this.settled();
  }

  async press(...keys) {
    for (const key of keys) {
      await this.page.keyboard.press(key);
      await this.settled();
    }
  }

  /** Playwright's own goBack counts from the browser's list, which may still lack the page's newest entry. */
  async travel(steps) {
    await this.page.evaluate(
      (steps) =>
        new Promise((resolve) => {
          addEventListener("popstate", () => resolve(), { once: true });
          history.go(steps);
        }),
      steps,
    );
    await this.settled();
  }

  /** The colour that the canvas really has at a point of the window. */
  pixel(x, y) {
    return this.page.evaluate(
      async ([x, y]) => {
        await new Promise(requestAnimationFrame);
        const canvas = viewer.panes[1].element.querySelector("canvas");
        const box = canvas.getBoundingClientRect();
        const copy = new OffscreenCanvas(1, 1).getContext("2d");
        copy.drawImage(canvas, Math.round(box.x - x), Math.round(box.y - y));
        return `#${[...copy.getImageData(0, 0, 1, 1).data.slice(0, 3)].map((it) => it.toString(16).padStart(2, "0")).join("")}`;
      },
      [x, y],
    );
  }

  field(name) {
    return this.inspector.locator(`dt:text-is("${name}") + dd`);
  }
}

/** Every test fails on an error in the console, and on a request to anything but its own server or file. */
export const test = base.extend({
  app: async ({ page }, use, { project }) => {
    const app = new Driver(page, mkdtempSync(join(tmpdir(), "irscope-test-")), project.name === "site");
    const { faults } = app;
    page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on("request", (request) => {
      const allowed = [
        "file:",
        "blob:",
        "data:",
        ...app.servers.map((server) => new URL(server.address).origin),
      ];
      if (!allowed.some((start) => request.url().startsWith(start)))
        faults.push(`a request to ${request.url()}`);
    });
    await use(app);
    await page.close();
    for (const server of app.servers) server.stop();
    rmSync(app.folder, { recursive: true, maxRetries: 5 });
    expect(faults).toEqual([]);
  },
});
