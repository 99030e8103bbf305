// The text beside the picture, with virtual scrolling: the server sends only the lines around those in view.

import { toggleText } from "./actions";
import type { TextLine, TextPage, TextRow } from "./answers";
import { button, div, fill, h, iconButton, Latest, span } from "./dom";
import { highlighted } from "./highlight";
import type { Question } from "./source";
import { TEXTS } from "./state";
import type { Viewer } from "./viewer";

const LINE_HEIGHT = 18;
/** This many lines are loaded on each side of those in view. */
const SPARE_LINES = 60;
/** Browsers limit an element's height, so the scroll bar of a longer text covers more than a line for each line. */
const MOST_PIXELS = 8e6;
const LEAST_WIDTH_BESIDE = 1200;
const TITLES = { dump: "Dump", kernel: "Kernel", model: "Model" };

export class TextPanel {
  private readonly title = span("faint");
  private readonly lines = div("lines");
  private readonly track = div("track", this.lines);
  private readonly scroller = h("div", "scroller", { tabIndex: 0 }, this.track);
  private readonly tabs = TEXTS.map((text) => button("", () => this.viewer.go({ text }), TITLES[text]));
  readonly element = h(
    "section",
    "text",
    { ariaLabel: "Text" },
    div(
      "bar",
      div("segments", this.tabs),
      this.title,
      iconButton("close", "Close the text (x)", () => toggleText(this.viewer)),
    ),
    this.scroller,
  );
  private readonly latest = new Latest((message) => {
    this.setTotal(0);
    fill(this.title);
    fill(this.lines, div("warning", message));
  });
  private total = 0;
  /** The index of the first row that is loaded, and of the first that was last asked for. */
  private first = 0;
  private asked = 0;
  private shown = "";
  /** Whether the selection is still to be brought into view. */
  private seeking = false;

  constructor(private readonly viewer: Viewer) {
    viewer.listen(() => this.update());
    this.scroller.onscroll = () => {
      this.place();
      if (Math.abs(this.firstWanted() - this.asked) > SPARE_LINES / 2) this.load(false);
    };
    // The two sides of a diff are clipped, and scroll sideways together.
    let shift = 0;
    this.scroller.onwheel = ({ deltaX, deltaY, shiftKey }) => {
      shift = Math.max(0, shift + (shiftKey ? deltaY || deltaX : deltaX));
      this.lines.style.setProperty("--shift", `${shift}px`);
    };
    new ResizeObserver(() => this.total > 0 && this.load(false)).observe(this.scroller);
  }

  private get question(): Question {
    const { state, selection, mode, base } = this.viewer;
    const op = selection?.kind === "op" ? { op: selection.id, op_stage: selection.stage } : {};
    return { of: state.text, stage: state.stage, base: mode === "graph" ? undefined : base, ...op };
  }

  private update(): void {
    const { state, revision, isBusy } = this.viewer;
    const wanted = JSON.stringify([this.question, state.drop, revision]);
    this.element.hidden = !state.text;
    // Two texts, or one in a narrow window, need the whole width.
    this.element.classList.toggle("below", this.viewer.mode !== "graph" || innerWidth < LEAST_WIDTH_BESIDE);
    if (wanted === this.shown || isBusy) return;
    this.shown = wanted;
    for (const [i, tab] of this.tabs.entries()) tab.ariaPressed = String(TEXTS[i] === state.text);
    if (state.text) this.load(true);
    else this.setTotal(0);
  }

  /** How many pixels of text one pixel of the scroll bar's range stands for. */
  private get stretch(): number {
    const view = this.scroller.clientHeight;
    return Math.max(1, (this.total * LINE_HEIGHT - view) / (MOST_PIXELS - view));
  }

  private get topRow(): number {
    return (this.scroller.scrollTop * this.stretch) / LINE_HEIGHT;
  }

  private get rowsInView(): number {
    return Math.ceil(this.scroller.clientHeight / LINE_HEIGHT);
  }

  private firstWanted(): number {
    return Math.max(0, Math.floor(this.topRow) - SPARE_LINES);
  }

  private setTotal(total: number): void {
    this.total = total;
    this.track.style.height = total > 0 ? `${Math.min(total * LINE_HEIGHT, MOST_PIXELS)}px` : "";
    if (total === 0) this.first = 0;
    this.place();
  }

  private place(): void {
    this.lines.style.top = `${this.scroller.scrollTop + (this.first - this.topRow) * LINE_HEIGHT}px`;
  }

  private load(seeks: boolean): void {
    this.seeking ||= seeks;
    void this.latest.run(async (isCurrent) => {
      if (this.seeking) {
        const { total, found } = await this.viewer.ask("text", this.question);
        if (!isCurrent()) return;
        this.seeking = false;
        this.setTotal(total);
        if (found >= 0 && (found < this.topRow || found > this.topRow + this.rowsInView - 2))
          this.scroller.scrollTop = ((found - this.rowsInView / 3) * LINE_HEIGHT) / this.stretch;
      }
      const first = this.firstWanted();
      this.asked = first;
      const page = await this.viewer.ask("text", {
        ...this.question,
        first,
        count: this.rowsInView + 2 * SPARE_LINES,
      });
      if (isCurrent()) this.render(page, first);
    });
  }

  private render({ title, total, found, rows }: TextPage, first: number): void {
    this.first = first;
    this.setTotal(total);
    fill(this.title, title);
    this.title.title = title;
    this.lines.classList.toggle("paired", rows[0]?.lines.length === 2);
    const hasOp = this.question.op !== undefined;
    fill(
      this.lines,
      rows.map((row, i) => this.rowOf(row, hasOp && first + i === found)),
    );
  }

  private rowOf({ kind, lines, note }: TextRow, isFound: boolean): HTMLElement {
    const { state, selection, base } = this.viewer;
    const own = state.text === "dump" ? state.stage : (selection?.stage ?? state.stage);
    const stages = lines.length === 2 ? [base ?? own, own] : [own];
    const isSelected = ([, , op]: TextLine, side: number): boolean =>
      selection?.kind === "op" && op === selection.id && stages[side] === selection.stage;
    const row = div(
      `row ${kind}`,
      lines.map((line, side) => this.cellOf(line, stages[side], note)),
    );
    row.classList.toggle("current", isFound || lines.some(isSelected));
    return row;
  }

  private cellOf([number, text, op]: TextLine, stage: number, note: string): HTMLElement {
    if (number === 0) return div("line none");
    const cell = div(op >= 0 ? "line linked" : "line", span("number", String(number)), highlighted(text));
    cell.title = note;
    // A drag selects text to copy, and is no click on the op.
    if (op >= 0)
      cell.onclick = () => getSelection()?.isCollapsed !== false && this.viewer.visit({ stage, id: op });
    return cell;
  }
}
