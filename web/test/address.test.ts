// Walks at random through what a user can do, and checks after each step that a new tab at the address shows
// the same. IRSCOPE_SEEDS sets how many walks there are of each kind.

import { expect } from "@playwright/test";
import { layers } from "./models";
import { PASSES, shapesIn, test } from "./support";

const STEPS = 12;
const KEYS = [
  "n",
  "b",
  "d",
  "s",
  "j",
  "j",
  "ArrowDown",
  "ArrowUp",
  "ArrowRight",
  "Enter",
  "h",
  "i",
  "t",
  "x",
  "]",
  "Escape",
];

/** Marsaglia's xorshift. It returns a whole number below its argument. */
function randomFrom(seed) {
  let state = Math.imul(seed + 1, 2654435761);
  return (limit) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) % limit;
  };
}

/** What the page shows, apart from where its cameras and scroll bars are. */
function seenIn(page) {
  return page.evaluate(() => {
    const textOf = (selector) =>
      [...document.querySelectorAll(selector)]
        .filter((it) => it.checkVisibility())
        .map((it) => it.textContent);
    return {
      isBusy: viewer.isBusy,
      panes: viewer.shownPanes.map(({ picture, selected, place }) => ({
        titles: picture?.shapes.map((shape) => shape.texts[0][4]).join(),
        selected: selected?.index,
        hasPlace: Boolean(place),
      })),
      inspector: textOf(".inspector .heading"),
      change: textOf(".changes .entry.current"),
      table: textOf('.table [aria-pressed="true"], .table .head'),
      text: textOf(".text .bar"),
    };
  });
}

function isSelectionInView(page) {
  return page.evaluate(() => {
    const { place, camera } = viewer.activePane;
    const { x, y, w, h } = camera.viewport();
    return !place || (place.x < x + w && x < place.x + place.w && place.y < y + h && y < place.y + place.h);
  });
}

async function clickInPicture(page, random) {
  const side = await page.evaluate((pick) => (viewer.mode === "sides" ? pick : 1), random(2));
  const box = await page.locator(".pane").nth(side).boundingBox();
  // The buttons that float over a pane are at its top and its bottom.
  const isClear = ({ x, y, w }) =>
    x + w / 2 > box.x + 10 &&
    x + w / 2 < box.x + box.width - 10 &&
    y > box.y + 45 &&
    y < box.y + box.height - 70;
  const shapes = (await shapesIn(page, side)).filter(isClear);
  if (shapes.length === 0) return "nothing";
  const { x, y, w, h, title } = shapes[random(shapes.length)];
  await page.mouse.click(x + w / 2, y + (random(3) === 0 ? h + 6 : 8));
  return `a click at ${title}`;
}

async function clickOneOf(page, selector, random) {
  const buttons = page.locator(selector).locator("visible=true");
  const count = await buttons.count();
  if (count === 0) return "nothing";
  const button = buttons.nth(random(count));
  const label = await button.textContent();
  await button.click();
  return `a click on ${label}`;
}

async function act(app, random) {
  const { page } = app;
  const choice = random(10);
  if (choice < 2) return clickInPicture(page, random);
  if (choice === 2) return clickOneOf(page, ".inspector .link", random);
  if (choice === 3) return clickOneOf(page, ".table .head button, .stage .body", random);
  if (choice === 4 && (await page.evaluate(() => navigation.canGoBack))) {
    await app.travel(-1);
    return "back";
  }
  const key = KEYS[random(KEYS.length)];
  await page.keyboard.press(key);
  return key;
}

const WALKS = [
  { model: "passes", hash: "#stage=3&mode=sides&table=ops", width: 1024, height: 700, colorScheme: "light" },
  { model: "passes", hash: "#stage=4&text=dump", width: 1440, height: 900, colorScheme: "dark" },
  { model: "layers", hash: "#table=ops&text=dump", width: 1440, height: 900, colorScheme: "light" },
  { model: "layers", hash: "#table=ops", width: 1024, height: 700, colorScheme: "dark" },
];

for (let seed = 0; seed < WALKS.length * Number(process.env.IRSCOPE_SEEDS ?? 1); ++seed) {
  const { model, hash, width, height, colorScheme } = WALKS[seed % WALKS.length];
  test.describe(() => {
    test.use({ viewport: { width, height }, colorScheme });
    test(`walk ${seed}: the address restores what was seen`, { tag: "@server" }, async ({
      app,
      page,
      context,
    }) => {
      test.slow();
      await app.open(model === "passes" ? PASSES : app.write("m.txt", layers(30, true)), hash);
      if (model === "passes") await app.compared();
      const other = await context.newPage();
      const random = randomFrom(seed);
      const done = [];
      for (let step = 0; step < STEPS; ++step) {
        done.push(await act(app, random));
        await app.settled();
        await other.goto("about:blank");
        await other.goto(page.url());
        await other.waitForFunction(() => globalThis.viewer);
        await expect(async () =>
          expect(await seenIn(other), `${page.url()} after ${done.join(", ")}`).toEqual(await seenIn(page)),
        ).toPass({ intervals: [30], timeout: 15_000 });
        expect(await isSelectionInView(other), `${page.url()} after ${done.join(", ")}`).toBe(true);
      }
    });
  });
}
