import type { Hits } from "./answers";
import { button, commas, cycle, div, fill, h, Latest } from "./dom";
import { opText } from "./parts";
import type { State } from "./state";
import type { Viewer } from "./viewer";

/** Returns 1 for a key that goes to the next hit, -1 for the previous hit, and 0 for any other key. */
function directionOf({ key, shiftKey }: KeyboardEvent): number {
  if (key === "ArrowUp" || (key === "Enter" && shiftKey)) return -1;
  return key === "ArrowDown" || key === "Enter" ? 1 : 0;
}

function matchesText(total: number): string {
  if (total === 0) return "Nothing matches";
  return total === 1 ? "1 match" : `${commas(total)} matches`;
}

/** The search box and its list of hits. Enter and the arrow keys step through the hits. */
export class Search {
  readonly input = h("input", "", { type: "search", spellcheck: false, ariaLabel: "Search" });
  private readonly list = div("hits");
  readonly element = div("search", this.input, h("kbd", "", {}, "/"), this.list);
  private readonly latest = new Latest((message) => fill(this.list, div("warning", message)));
  private searching = Promise.resolve();
  private hits: Hits["ops"] = [];
  private stage = 0;
  private expand: State["expand"] = "auto";
  private searched = "";
  private current = -1;

  constructor(private readonly viewer: Viewer) {
    this.input.placeholder = viewer.source.isLive
      ? "Search: relu1, type:Cast, MatMul > * > Softmax"
      : "Search this picture";
    this.input.oninput = () => this.search();
    this.input.onfocus = () => this.search();
    this.input.onkeydown = (event) => this.press(event);
    viewer.listen(
      () => document.activeElement === this.input && this.searched !== this.context() && this.search(),
    );
    this.list.onmousedown = (event) => event.preventDefault(); // The box keeps the focus, so the list stays.
  }

  private base(): number | undefined {
    return this.viewer.mode === "graph" ? undefined : this.viewer.base;
  }

  /** Returns a key for what is being searched. The ids of the hits are valid only while it stays the same. */
  private context(): string {
    const { state, revision } = this.viewer;
    return JSON.stringify([state.drop, revision, state.stage, this.base(), this.viewer.shownFunction]);
  }

  private search(): void {
    const query = this.input.value.trim();
    this.stage = this.viewer.state.stage;
    this.expand = this.viewer.state.expand;
    this.searched = this.context();
    this.hits = [];
    this.current = -1;
    this.searching = this.latest.run(async (isCurrent) => {
      const found = query
        ? await this.viewer.ask("search", {
            stage: this.stage,
            base: this.base(),
            function: this.viewer.shownFunction,
            query,
            expand: this.expand,
          })
        : undefined;
      if (!isCurrent()) return;
      this.hits = found?.ops ?? [];
      const count = found && matchesText(found.total);
      fill(
        this.list,
        count && div("faint", count, found.total > this.hits.length && `; the first ${this.hits.length}`),
        this.hits.map((op, i) => button("entry", () => this.visit(i), opText(op))),
      );
    });
  }

  private press(event: KeyboardEvent): void {
    const direction = directionOf(event);
    if (direction === 0 && event.key !== "Escape") return;
    event.preventDefault();
    if (direction === 0) this.input.blur();
    else
      void this.searching.then(
        () => this.hits.length > 0 && this.visit(cycle(this.current, direction, this.hits.length)),
      );
  }

  private visit(index: number): void {
    this.current = index;
    this.list.querySelectorAll(".entry").forEach((entry, i) => {
      if (entry.classList.toggle("current", i === index)) entry.scrollIntoView({ block: "nearest" });
    });
    const pane = this.viewer.activePane;
    // An offline page gives the shapes of the picture that was shown at the search.
    const isSamePicture = this.expand === this.viewer.state.expand;
    const shape = isSamePicture ? pane.picture?.shapes[this.hits[index].shape ?? -1] : undefined;
    if (!isSamePicture && this.hits[index].id < 0) {
      void this.viewer.go({ expand: this.expand }).then(() => this.visit(index));
      return;
    }
    if (shape)
      void this.viewer
        .go({ pick: pane.pickOf(shape) }, { shape })
        .then(() => pane.move(() => pane.camera.show(shape)));
    else void this.viewer.visit({ stage: this.hits[index].stage ?? this.stage, id: this.hits[index].id });
  }
}
