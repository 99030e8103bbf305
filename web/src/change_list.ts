import type { Change, Changes } from "./answers";
import { button, type Child, commas, cycle, div, fill, h, iconButton, Latest, span } from "./dom";
import { opText } from "./parts";
import type { Viewer } from "./viewer";

interface Entry {
  change: Change;
  element: HTMLElement;
  group: HTMLDetailsElement;
}

/** The patterns of a diff, each of which unfolds to its changes. */
export class ChangeList {
  private readonly list = div("rows");
  private readonly position = span("faint");
  readonly element = h(
    "section",
    "changes",
    { ariaLabel: "Changes" },
    div(
      "bar",
      h("h3", "", {}, "Changes"),
      this.position,
      iconButton("previous", "Previous change (k)", () => this.walk(-1)),
      iconButton("next", "Next change (j)", () => this.walk(1)),
    ),
    this.list,
  );
  private readonly latest = new Latest((message) => fill(this.list, div("warning", message)));
  private entries: Entry[] = [];
  private current = -1;
  private shown = "";

  constructor(private readonly viewer: Viewer) {
    viewer.listen(() => this.update());
  }

  walk(direction: 1 | -1): void {
    const count = this.entries.length;
    if (count > 0 && !this.element.hidden) this.visit(cycle(this.current, direction, count));
  }

  private update(): void {
    const { viewer } = this;
    const question = { stage: viewer.state.stage, base: viewer.base };
    const wanted =
      viewer.mode === "graph" ? "" : JSON.stringify([viewer.state.drop, viewer.revision, question]);
    this.element.hidden = !wanted;
    if (wanted === this.shown) {
      this.follow();
      return;
    }
    this.shown = wanted;
    this.entries = [];
    this.current = -1;
    fill(this.list);
    fill(this.position);
    void this.latest.run(async (isCurrent) => {
      const changes = wanted ? await viewer.ask("changes", question) : undefined;
      if (!changes || !isCurrent()) return;
      fill(this.list, this.groups(changes));
      this.follow();
    });
  }

  private groups({ patterns, also, exceptions, verdict, partial }: Changes): Child {
    const listed = patterns.map(({ count, text, is_variant, total, boundary, changes }) => {
      const group = h(
        "details",
        `${changes[0]?.kind ?? "changed"}${is_variant ? " variant" : ""}`,
        {},
        h("summary", "", {}, span("count", `${commas(count)}×`), span("", text)),
      );
      for (const line of boundary) group.append(div("entry", line));
      for (const change of changes) {
        const index = this.entries.length;
        const ops = change.after.length > 0 ? change.after : change.before;
        const element = button("entry", () => this.visit(index), opText(ops[ops.length - 1]));
        this.entries.push({ change, element, group });
        group.append(element);
      }
      if (total > changes.length)
        group.append(
          div("entry faint", `and ${commas(total - changes.length)} more; irscope diff --all lists them`),
        );
      return group;
    });
    const sentence = verdict.charAt(0).toUpperCase() + verdict.slice(1);
    return [
      partial && div("warning", "Some of a graph could not be read, so this may be incomplete."),
      exceptions.map(([text, ...differences]) =>
        div(
          "warning exception",
          div("", `${text}:`),
          differences.map((line) => div("faint", line)),
        ),
      ),
      patterns.length === 0
        ? div("empty", sentence)
        : [listed, also && div("footnote faint", also), sentence && div("footnote faint", sentence)],
    ];
  }

  /** Marks the change that the selected op is in. One that is marked already wins over others with that op. */
  private follow(): void {
    const { selection, base, isBusy } = this.viewer;
    const has = (entry?: Entry): boolean =>
      selection?.kind === "op" &&
      Boolean(
        entry?.change[selection.stage === base ? "before" : "after"].some((op) => op.id === selection.id),
      );
    if (!isBusy && !has(this.entries[this.current])) this.mark(this.entries.findIndex(has));
  }

  private mark(index: number): void {
    this.entries[this.current]?.element.classList.remove("current");
    this.current = index;
    fill(this.position, index >= 0 && `${commas(index + 1)} of ${commas(this.entries.length)}`);
    if (index < 0) return;
    const { element, group } = this.entries[index];
    element.classList.add("current");
    group.open = true;
    element.scrollIntoView({ block: "nearest" });
  }

  private visit(index: number): void {
    const { viewer } = this;
    const { change } = this.entries[index];
    this.mark(index);
    const [ops, stage] =
      change.after.length > 0 ? [change.after, viewer.state.stage] : [change.before, viewer.base ?? 0];
    void viewer.visit({ stage, id: ops[ops.length - 1].id });
  }
}
