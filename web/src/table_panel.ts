// Shows an analysis table with virtual scrolling: the server sorts it, and sends only the visible rows.

import { toggleTable } from "./actions";
import type { Column, TablePage, TableRow } from "./answers";
import { button, counted, div, fill, h, iconButton, Latest, span } from "./dom";
import { Plot } from "./plot";
import type { Question } from "./source";
import { TableControls } from "./table_controls";
import type { Viewer } from "./viewer";

const ROW_HEIGHT = 24;
const PAGE = 80;
const WIDE_COLUMNS = ["name", "inputs", "remark", "reason", "message", "value", "main pattern"];

function widthOf({ name, numeric }: Column): string {
  if (name === "id") return "60px";
  if (numeric) return "96px";
  return WIDE_COLUMNS.includes(name) ? "minmax(170px, 3fr)" : "minmax(90px, 1fr)";
}

/** Puts the column that the table is about right after the first wide one, so that it is never out of sight. */
function orderOf(columns: Column[]): Column[] {
  const main = columns.findIndex((column) => column.is_main);
  const wide = columns.findIndex(({ name }) => WIDE_COLUMNS.includes(name));
  const place = Math.min(wide < 0 ? 1 : wide + 1, 3);
  return main > place
    ? [...columns.slice(0, place), columns[main], ...columns.slice(place).filter((column) => !column.is_main)]
    : columns;
}

function cellOf(text: string, { name, numeric }: Column): HTMLElement {
  const cell = h("span", numeric ? "number" : "", { title: text }, text);
  if (["share", "of peak"].includes(name) && text.endsWith("%")) cell.style.setProperty("--share", text);
  return cell;
}

export class TablePanel {
  private readonly tabs = div("segments");
  private readonly total = span("faint");
  private readonly head = div("head");
  private readonly body = div("body");
  private readonly scroller = div("scroller", this.head, this.body);
  private readonly notes = div("notes faint");
  private readonly controls = new TableControls((controls) => this.viewer.go({ controls }));
  readonly plot = new Plot((row) => this.visitMark(row));
  readonly element = h(
    "section",
    "table",
    { ariaLabel: "Table" },
    div(
      "bar",
      this.tabs,
      this.total,
      iconButton("close", "Close the table (t)", () => toggleTable(this.viewer)),
    ),
    this.controls.element,
    div("both", this.scroller, this.plot.element),
    this.notes,
  );
  private readonly latest = new Latest((message) => {
    for (const part of [this.head, this.total, this.notes]) fill(part);
    this.body.removeAttribute("style");
    fill(this.body, div("warning", message));
  });
  private rowsShown = "";
  private tableShown?: string;
  private wasDark = false;
  private first = 0;
  private shown = "";
  private plotted = "";
  /** The index of the row that the user clicked, which wins over others that point at the same op. */
  private clicked?: number;

  constructor(private readonly viewer: Viewer) {
    viewer.listen(() => this.update());
    this.scroller.onscroll = () => Math.abs(this.firstWanted() - this.first) > PAGE / 8 && this.load(false);
  }

  private get selectedOp(): number | undefined {
    const { selection, state } = this.viewer;
    return selection?.kind === "op" && selection.stage === state.stage ? selection.id : undefined;
  }

  private update(): void {
    const { viewer } = this;
    const { table, stage, drop, sort, controls, shapes } = viewer.state;
    const rows = JSON.stringify([table, sort, controls]);
    const wanted = JSON.stringify([rows, stage, drop, shapes, viewer.revision, this.selectedOp]);
    this.element.hidden = !table;
    if (viewer.isDark !== this.wasDark) requestAnimationFrame(() => this.plot.paint());
    this.wasDark = viewer.isDark;
    if (wanted === this.shown || viewer.isBusy) return;
    const isOtherRows = rows !== this.rowsShown;
    // A row that was clicked stays marked only until the selection moves on.
    if (isOtherRows || (this.shown !== "" && this.selectedOp === undefined)) this.clicked = undefined;
    if (isOtherRows) this.scroller.scrollTop = 0;
    const seeks = !isOtherRows || table !== this.tableShown;
    Object.assign(this, { shown: wanted, rowsShown: rows, tableShown: table });
    fill(
      this.tabs,
      viewer.session.tables.map(({ name, title }) =>
        Object.assign(
          button("", () => viewer.go({ table: name }), title),
          { ariaPressed: String(name === table) },
        ),
      ),
    );
    this.controls.show(
      viewer.session.tables.find(({ name }) => name === table),
      controls,
    );
    if (table) this.load(seeks);
  }

  /** Unmarks a row that has no op, which no change of the selection does. */
  unmark(): void {
    this.clicked = undefined;
    if (this.viewer.state.table) this.load(false);
  }

  private get sort(): { column: string; isDescending: boolean } {
    const { sort = "" } = this.viewer.state;
    return { column: sort.replace(/^-/, ""), isDescending: sort.startsWith("-") };
  }

  /** The parameters that determine the table's rows. */
  private get question(): Question {
    const { table, stage, controls } = this.viewer.state;
    return { table, stage, ...controls };
  }

  private async showPlot(rows: TablePage, isCurrent: () => boolean): Promise<void> {
    const wanted = JSON.stringify([
      this.question,
      this.viewer.state.drop,
      this.viewer.state.shapes,
      this.viewer.revision,
    ]);
    if (wanted !== this.plotted) {
      const plot = rows.has_plot
        ? await this.viewer.ask("plot", { ...this.question, op: this.selectedOp })
        : undefined;
      if (!isCurrent()) return;
      this.plotted = wanted;
      this.plot.show(plot);
    }
    const cells = rows.current?.cells.map(
      (cell, i) => cell && span("", span("faint", `${rows.columns[i].name} `), cell),
    );
    fill(
      this.plot.caption,
      cells ?? span("faint", "Click a mark to see it. The wheel zooms, with Shift both ways; a drag pans."),
    );
    this.plot.select(rows.current?.index ?? -1);
  }

  private firstWanted(): number {
    return Math.max(0, Math.floor(this.scroller.scrollTop / ROW_HEIGHT) - PAGE / 4);
  }

  private load(seeks: boolean): void {
    const first = this.firstWanted();
    void this.latest.run(async (isCurrent) => {
      const rows = await this.viewer.ask("table", {
        ...this.question,
        first,
        count: PAGE,
        sort: this.sort.column,
        descending: Number(this.sort.isDescending),
        op: this.selectedOp,
        row: this.clicked,
      });
      if (!isCurrent()) return;
      const current = rows.found;
      this.first = first;
      this.render(rows, current);
      const top = current * ROW_HEIGHT - this.scroller.scrollTop;
      if (seeks && current >= 0 && (top < 0 || top > this.scroller.clientHeight - 2 * ROW_HEIGHT))
        this.scroller.scrollTop = current * ROW_HEIGHT - this.scroller.clientHeight / 3;
      await this.showPlot(rows, isCurrent);
    });
  }

  private render({ columns, rows, total, notes }: TablePage, current: number): void {
    const order = orderOf(columns);
    const placed = (cell: HTMLElement, column: number): HTMLElement => {
      cell.style.order = String(order.indexOf(columns[column]));
      return cell;
    };
    this.scroller.style.setProperty("--columns", order.map(widthOf).join(" "));
    fill(this.total, counted(total, "row"));
    fill(this.notes, notes.join(" · "));
    fill(
      this.head,
      columns
        .map(({ name, numeric }) =>
          button(
            numeric ? "number" : "",
            () => this.sortBy(name, numeric),
            name,
            name === this.sort.column && (this.sort.isDescending ? " ↓" : " ↑"),
          ),
        )
        .map(placed),
    );
    this.body.style.height = `${total * ROW_HEIGHT}px`;
    this.body.style.paddingTop = `${this.first * ROW_HEIGHT}px`;
    fill(
      this.body,
      rows.map((row, i) =>
        button(
          this.first + i === current ? "row current" : "row",
          () => (columns[0].name === "stage" ? this.visitStage(row) : this.visit(row)),
          row.cells.map((cell, column) => placed(cellOf(cell, columns[column]), column)),
        ),
      ),
    );
  }

  /** A numeric column is sorted in descending order first. Another click reverses the order. */
  private sortBy(column: string, isNumeric: boolean): void {
    const isDescending = column === this.sort.column ? !this.sort.isDescending : isNumeric;
    void this.viewer.go({ sort: `${isDescending ? "-" : ""}${column}` });
  }

  /** Selects a row's op. If the row has several, each click selects the next. */
  private visit({ index, ops }: TableRow): void {
    this.clicked = index;
    this.shown = "";
    if (ops.length === 0) this.update();
    else
      void this.viewer.visit({
        stage: this.viewer.state.stage,
        id: ops[(ops.indexOf(this.selectedOp ?? -1) + 1) % ops.length],
      });
  }

  private visitStage({ cells }: TableRow): void {
    void this.viewer.go({ stage: Number(cells[0].replaceAll(",", "")), base: undefined });
  }

  private visitMark(row: number): void {
    void this.latest.run(async (isCurrent) => {
      const { current } = await this.viewer.ask("table", { ...this.question, row, count: 0 });
      if (current && isCurrent()) this.visit(current);
    });
  }
}
