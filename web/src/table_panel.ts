// Any analysis table. The server sorts it, and sends only the rows in sight.

import { toggleTable } from "./actions";
import type { Rows } from "./answers";
import { button, counted, div, fill, h, iconButton, Latest, span } from "./dom";
import type { Viewer } from "./viewer";

const ROW_HEIGHT = 24;
const PAGE = 80;

export class TablePanel {
  private readonly tabs = div("segments");
  private readonly total = span("faint");
  private readonly head = div("head");
  private readonly body = div("body");
  private readonly scroller = div("scroller", this.head, this.body);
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
    this.scroller,
  );
  private readonly latest = new Latest((message) => fill(this.body, div("warning", message)));
  private sort = "";
  private isDescending = false;
  private first = 0;
  private shown = "";
  /** The row that the user clicked, which wins over others that point at the same op. */
  private clicked = -1;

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
    const { table, stage, drop } = viewer.state;
    const wanted = JSON.stringify([table, stage, drop, viewer.edition, this.selectedOp]);
    this.element.hidden = !table;
    if (wanted === this.shown || viewer.isBusy) return;
    this.shown = wanted;
    fill(
      this.tabs,
      viewer.session.tables.map(({ name, title }) =>
        Object.assign(
          button("", () => viewer.go({ table: name }), title),
          { ariaPressed: String(name === table) },
        ),
      ),
    );
    if (table) this.load(true);
  }

  private firstWanted(): number {
    return Math.max(0, Math.floor(this.scroller.scrollTop / ROW_HEIGHT) - PAGE / 4);
  }

  private load(seeks: boolean): void {
    const { table, stage } = this.viewer.state;
    const first = this.firstWanted();
    void this.latest.run(async (isCurrent) => {
      const rows = await this.viewer.ask("table", {
        table,
        stage,
        first,
        count: PAGE,
        sort: this.sort,
        descending: Number(this.isDescending),
        op: this.selectedOp,
      });
      if (!isCurrent()) return;
      const isClicked = rows.rows[this.clicked - first]?.ops.includes(this.selectedOp ?? -1);
      const current = isClicked ? this.clicked : rows.found;
      this.first = first;
      this.render(rows, current);
      const top = current * ROW_HEIGHT - this.scroller.scrollTop;
      if (seeks && current >= 0 && (top < 0 || top > this.scroller.clientHeight - 2 * ROW_HEIGHT))
        this.scroller.scrollTop = current * ROW_HEIGHT - this.scroller.clientHeight / 3;
    });
  }

  private render({ columns, rows, total }: Rows, current: number): void {
    const width = ({ name, numeric }: Rows["columns"][number]): string =>
      numeric ? "110px" : name === "name" || name === "weight" ? "minmax(200px, 3fr)" : "minmax(90px, 1fr)";
    this.scroller.style.setProperty("--columns", columns.map(width).join(" "));
    fill(this.total, counted(total, "row"));
    fill(
      this.head,
      columns.map(({ name, numeric }) =>
        button(
          numeric ? "number" : "",
          () => this.sortBy(name, numeric),
          name,
          name === this.sort && (this.isDescending ? " ↓" : " ↑"),
        ),
      ),
    );
    this.body.style.height = `${total * ROW_HEIGHT}px`;
    this.body.style.paddingTop = `${this.first * ROW_HEIGHT}px`;
    fill(
      this.body,
      rows.map(({ cells, ops }, i) =>
        button(
          this.first + i === current ? "row current" : "row",
          () => this.visit(this.first + i, ops),
          cells.map((cell, column) =>
            h("span", columns[column].numeric ? "number" : "", { title: cell }, cell),
          ),
        ),
      ),
    );
  }

  /** Figures go from the largest at first. */
  private sortBy(column: string, isNumeric: boolean): void {
    this.isDescending = column === this.sort ? !this.isDescending : isNumeric;
    this.sort = column;
    this.clicked = -1;
    this.scroller.scrollTop = 0;
    this.load(false);
  }

  /** Each click on a row of several ops goes to the next. */
  private visit(row: number, ops: number[]): void {
    this.clicked = row;
    this.shown = "";
    if (ops.length > 0)
      void this.viewer.visit({
        stage: this.viewer.state.stage,
        id: ops[(ops.indexOf(this.selectedOp ?? -1) + 1) % ops.length],
      });
  }
}
