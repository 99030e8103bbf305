// A table's plot on a canvas. The wheel zooms along x, and with Shift or Ctrl along both axes; a drag pans.

import type { Axis, PlotAnswer, PlotMark } from "./answers";
import { commas, div, fill, h, span } from "./dom";

const MARGIN = { left: 90, right: 14, top: 8, bottom: 36 };
/** How far from a thin mark, in pixels, a click still finds it. */
const REACH = 3;
const UNIT_NAMES: Record<string, string[]> = {
  bytes: [" B", " KiB", " MiB", " GiB"],
  time: [" µs", " ms", " s"],
  count: ["", "", " M", " G", " T"],
};

const LEAST_STEPS: Record<string, number> = { time: 1e-3, share: 1e-9, real: 1e-9 };

/** The visible interval of an axis, from `low` to `high`, and the pixels at which it starts and ends. */
class Range {
  low: number;
  high: number;
  from = 0;
  to = 1;

  constructor(
    private readonly least: number,
    private readonly most: number,
  ) {
    this.most = most > least ? most : least + 1;
    [this.low, this.high] = [least, this.most];
  }

  pixel(value: number): number {
    return this.from + ((this.to - this.from) * (value - this.low)) / (this.high - this.low);
  }

  /** Scales by `factor` around a pixel, and then moves by `shift` pixels, staying within the whole. */
  move(pixel: number, factor: number, shift: number): void {
    const whole = this.most - this.least;
    const length = Math.min(whole, Math.max((this.high - this.low) * factor, whole / 1e7));
    const value = this.low + ((pixel - this.from) / (this.to - this.from)) * (this.high - this.low);
    const low = value - ((pixel + shift - this.from) / (this.to - this.from)) * length;
    this.low = Math.max(this.least, Math.min(low, this.most - length));
    this.high = this.low + length;
  }

  ticks(axis: Axis, spacing: number): [number, string][] {
    const rough = Math.max(
      ((this.high - this.low) * spacing) / Math.abs(this.to - this.from),
      LEAST_STEPS[axis.unit] ?? 1,
    );
    const step = tickStep(axis, rough);
    const ticks: [number, string][] = [];
    for (
      let value = Math.ceil(this.low / step) * step;
      value <= this.high && ticks.length < 200;
      value += step
    )
      ticks.push(
        axis.labels.length > 0 ? [value + 0.5, axis.labels[value] ?? ""] : [value, tickText(axis, value + 0)],
      );
    return ticks;
  }
}

/** Rounds a step up to an integer for labels, a power of 2 for bytes, and else 1, 2 or 5 times 10ⁿ. */
function tickStep(axis: Axis, rough: number): number {
  if (axis.labels.length > 0) return Math.ceil(rough);
  if (axis.unit === "bytes") return 2 ** Math.ceil(Math.log2(rough));
  const decade = 10 ** Math.floor(Math.log10(rough));
  return decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
}

function tickText({ unit }: Axis, value: number): string {
  if (unit === "power") return `1e${value}`;
  if (unit === "share") return `${Number((100 * value).toPrecision(5))}%`;
  if (unit === "real") return `${Number(value.toPrecision(5))}`;
  const step = unit === "bytes" ? 1024 : 1000;
  const names = UNIT_NAMES[unit] ?? UNIT_NAMES.count;
  const power = Math.min(
    Math.floor(Math.log(Math.max(Math.abs(value), 1)) / Math.log(step) + 1e-9),
    names.length - 1,
  );
  return names[power] ? `${Number((value / step ** power).toPrecision(5))}${names[power]}` : commas(value);
}

export class Plot {
  private readonly canvas = h("canvas", "", { ariaLabel: "Plot" });
  private readonly legend = div("key");
  readonly caption = div("caption");
  readonly element = div("plot", this.legend, div("area", this.canvas), this.caption);
  private plot?: PlotAnswer;
  private x = new Range(0, 1);
  private y = new Range(0, 1);
  private row = -1;

  constructor(choose: (row: number) => void) {
    const { canvas } = this;
    let travel = 0;
    new ResizeObserver(() => this.paint()).observe(canvas);
    canvas.onwheel = (event) => {
      event.preventDefault();
      const factor = Math.exp((event.deltaY || event.deltaX) / 400);
      this.x.move(event.offsetX, factor, 0);
      if (event.shiftKey || event.ctrlKey) this.y.move(event.offsetY, factor, 0);
      this.paint();
    };
    canvas.onpointerdown = (event) => {
      travel = 0;
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      canvas.style.cursor = this.markAt(event.offsetX, event.offsetY) ? "pointer" : "";
      if (event.buttons !== 1) return;
      travel += Math.abs(event.movementX) + Math.abs(event.movementY);
      this.x.move(0, 1, event.movementX);
      this.y.move(0, 1, event.movementY);
      this.paint();
    };
    canvas.onclick = (event) => {
      const mark = travel < 4 && this.markAt(event.offsetX, event.offsetY);
      if (mark) choose(mark[4]);
    };
    canvas.ondblclick = () => this.show(this.plot);
  }

  show(plot?: PlotAnswer): void {
    this.plot = plot;
    this.element.hidden = !plot;
    if (!plot) return;
    const xs = plot.marks.flatMap((mark) => mark.slice(0, 2));
    const ys = [
      ...plot.marks.flatMap(([, , y0, y1]) => [y0, y1]),
      ...plot.curves.flatMap((curve) => curve.points.map(([, y]) => y)),
    ];
    const rangeOf = (values: number[], start: number): Range =>
      new Range(
        values.reduce((a, b) => Math.min(a, b), start),
        values.reduce((a, b) => Math.max(a, b), start),
      );
    this.x = rangeOf(xs, 0);
    if (plot.y.labels.length > 0) this.y = new Range(0, plot.y.labels.length);
    else this.y = rangeOf(ys, plot.y.unit === "power" ? (ys[0] ?? 0) : 0);
    const entry = (label: string, colour: string, look: string): HTMLElement => {
      const swatch = h("i", look);
      swatch.style.background = colour;
      return span("", swatch, label);
    };
    fill(
      this.legend,
      h("b", "", {}, plot.title || [plot.y.title, plot.x.title].filter(Boolean).join(" of ")),
      plot.groups.map(
        ({ label, colour }, i) => plot.marks.some((mark) => mark[5] === i) && entry(label, colour, ""),
      ),
      plot.curves.map(({ label }) => label && entry(label, "var(--ink)", "line")),
    );
    this.paint();
  }

  select(row: number): void {
    this.row = row;
    this.paint();
  }

  /** Returns a mark's left, top, width and height on the canvas. */
  boxOf([x0, x1, y0, y1]: PlotMark): [number, number, number, number] {
    const [left, a, b] = [this.x.pixel(x0), this.y.pixel(y0), this.y.pixel(y1)];
    return [left, Math.min(a, b), Math.max(this.x.pixel(x1) - left, 0.75), Math.max(Math.abs(b - a), 0.75)];
  }

  private markAt(x: number, y: number): PlotMark | undefined {
    let [best, nearest]: [PlotMark | undefined, number] = [undefined, REACH];
    for (const mark of this.plot?.marks ?? []) {
      const [left, top, width, height] = this.boxOf(mark);
      const distance = Math.max(left - x, x - left - width, top - y, y - top - height, 0);
      if (distance <= nearest) [best, nearest] = [mark, distance];
    }
    return best;
  }

  paint(): void {
    const { canvas, plot } = this;
    const pen = canvas.getContext("2d");
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    if (!plot || !pen || width === 0) return;
    Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
    pen.scale(devicePixelRatio, devicePixelRatio);
    const [top, bottom] = [MARGIN.top, height - MARGIN.bottom];
    Object.assign(this.x, { from: MARGIN.left, to: width - MARGIN.right });
    Object.assign(this.y, plot.y.labels.length > 0 ? { from: top, to: bottom } : { from: bottom, to: top });
    const style = getComputedStyle(canvas);
    const colour = (name: string): string => style.getPropertyValue(`--${name}`);
    this.paintAxes(pen, plot, bottom, colour);
    pen.beginPath();
    pen.rect(this.x.from, top - 1, this.x.to - this.x.from, bottom - top + 2);
    pen.clip();
    pen.strokeStyle = colour("page");
    for (const mark of plot.marks) {
      const box = this.boxOf(mark);
      if (box[0] > width || box[0] + box[2] < 0) continue;
      pen.fillStyle = plot.groups[mark[5]].colour;
      pen.fillRect(...box);
      if (box[2] > 4 && box[3] > 4) pen.strokeRect(...box);
    }
    pen.strokeStyle = colour("ink");
    for (const { points } of plot.curves) {
      pen.beginPath();
      for (const [x, y] of points) pen.lineTo(this.x.pixel(x), this.y.pixel(y));
      pen.stroke();
    }
    Object.assign(pen, { lineWidth: 2, strokeStyle: colour("fault") });
    for (const mark of plot.marks) if (mark[4] === this.row) pen.strokeRect(...this.boxOf(mark));
  }

  private paintAxes(
    pen: CanvasRenderingContext2D,
    plot: PlotAnswer,
    bottom: number,
    colour: (name: string) => string,
  ): void {
    Object.assign(pen, { font: "11px sans-serif", textBaseline: "middle" });
    const tick = (text: string, x: number, y: number, rule: [number, number, number, number]): void => {
      pen.fillStyle = colour("rule");
      pen.fillRect(...rule);
      pen.fillStyle = colour("faint");
      pen.fillText(text, x, y, MARGIN.left - 24);
    };
    pen.textAlign = "center";
    pen.fillStyle = colour("ink");
    pen.fillText(plot.x.title, (this.x.from + this.x.to) / 2, bottom + 28);
    pen.save();
    pen.rotate(-Math.PI / 2);
    pen.fillText(plot.y.title, -(MARGIN.top + bottom) / 2, 10, bottom);
    pen.restore();
    for (const [value, text] of this.x.ticks(plot.x, 70)) {
      const x = this.x.pixel(value);
      tick(text, x, bottom + 12, [x, MARGIN.top, 1, bottom - MARGIN.top + 3]);
    }
    pen.textAlign = "right";
    for (const [value, text] of this.y.ticks(plot.y, plot.y.labels.length > 0 ? 14 : 30)) {
      const y = this.y.pixel(value);
      tick(text, MARGIN.left - 6, y, [MARGIN.left - 3, y, this.x.to - this.x.from + 3, 1]);
    }
  }
}
