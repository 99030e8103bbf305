// Small charts over the stage list: the ops, the work and the peak of memory, by stage.

import { changedNothing, stageTitle } from "./actions";
import type { Stage, StageCost } from "./answers";
import { commas, div, fill, h, span } from "./dom";
import type { Viewer } from "./viewer";

/** A stage is costed only after the user has done nothing for this long, since that means reading it. */
const IDLE_MS = 400;
const UNKNOWN: StageCost = { macs: null, peak_bytes: null };

function scaled(number: number, step: number, units: string[]): string {
  const power = Math.min(Math.floor(Math.log(Math.max(number, 1)) / Math.log(step)), units.length - 1);
  return `${Number((number / step ** power).toPrecision(3))}${units[power]}`;
}

export class Trends {
  readonly element = div("trends");
  /** By the stage's stamp, and the shapes of the inputs. */
  private readonly costs = new Map<string, StageCost>();
  private timer = 0;
  private isAsking = false;
  private shown = "";

  constructor(private readonly viewer: Viewer) {
    viewer.listen(() => {
      this.render();
      clearTimeout(this.timer);
      this.timer = window.setTimeout(() => this.costNext(), IDLE_MS);
    });
  }

  private keyOf(stage: Stage): string {
    const { drop, shapes } = this.viewer.state;
    return JSON.stringify([drop, stage.stamp, shapes]);
  }

  private async costNext(): Promise<void> {
    const { session, source, isBusy } = this.viewer;
    const isReady =
      source.isLive &&
      session.stages.length > 1 &&
      session.stages.every((stage) => stage.first !== undefined);
    const next = session.stages.find((stage) => !changedNothing(stage) && !this.costs.has(this.keyOf(stage)));
    if (!next || !isReady || isBusy || this.isAsking) return;
    const [key, timer] = [this.keyOf(next), this.timer];
    this.isAsking = true;
    // The stage list says which stages cannot be read.
    this.costs.set(key, await this.viewer.ask("cost", { stage: next.index }).catch(() => UNKNOWN));
    this.isAsking = false;
    this.render();
    if (timer === this.timer) await this.costNext();
    else this.timer = window.setTimeout(() => this.costNext(), IDLE_MS);
  }

  private render(): void {
    const { session, state } = this.viewer;
    const wanted = JSON.stringify([
      session.stages.map(({ stamp, ops }) => [stamp, ops]),
      state.stage,
      state.shapes,
      this.costs.size,
    ]);
    if (wanted === this.shown) return;
    this.shown = wanted;
    let last = UNKNOWN;
    const costs = session.stages.map((stage) => {
      last = changedNothing(stage) ? last : (this.costs.get(this.keyOf(stage)) ?? UNKNOWN);
      return last;
    });
    fill(
      this.element,
      this.chart(
        "ops",
        session.stages.map(({ ops }) => ops ?? null),
        commas,
      ),
      this.chart(
        "multiply-adds",
        costs.map(({ macs }) => macs),
        (macs) => scaled(macs, 1000, ["", " K", " M", " G", " T"]),
      ),
      this.chart(
        "peak memory",
        costs.map((cost) => cost.peak_bytes),
        (bytes) => scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB"]),
      ),
    );
  }

  private chart(title: string, values: (number | null)[], format: (value: number) => string): HTMLElement {
    const { session, state } = this.viewer;
    const most = values.reduce((a: number, b) => Math.max(a, b ?? 0), 1);
    const text = (value: number | null | undefined): string =>
      typeof value === "number" ? format(value) : "not known";
    const bars = session.stages.map((stage, i) => {
      const bar = h("div", stage.index === state.stage ? "current" : "", {
        title: `${stageTitle(stage)}: ${text(values[i])}`,
      });
      bar.onclick = () => this.viewer.go({ stage: stage.index, base: undefined });
      bar.style.setProperty("--height", values[i] === null ? "0%" : `max(1px, ${(100 * values[i]) / most}%)`);
      return bar;
    });
    const current = values[session.stages.findIndex((stage) => stage.index === state.stage)];
    return h(
      "div",
      "trend",
      { role: "img", ariaLabel: `${title} by stage` },
      div("", span("faint", title), span("", text(current))),
      div("bars", bars),
    );
  }
}
