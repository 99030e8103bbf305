// The key bindings, and the help dialog that lists them.

import * as act from "./actions";
import type { ChangeList } from "./change_list";
import { div, h, iconButton } from "./dom";
import type { Search } from "./search";
import type { TablePanel } from "./table_panel";
import type { Viewer } from "./viewer";

interface Binding {
  keys: Record<string, () => void>;
  label: string;
  needsLiveSource?: boolean;
}

const KEY_NAMES: Record<string, string> = {
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
  Escape: "Esc",
};

function bindingsFor(
  viewer: Viewer,
  search: Search,
  changes: ChangeList,
  tables: TablePanel,
  help: HTMLDialogElement,
): Binding[] {
  const walker = new act.Walker(viewer);
  const setMode = (mode: "merged" | "sides") => () =>
    viewer.go({ mode: viewer.state.mode === mode ? "graph" : mode });
  const all: Binding[] = [
    { keys: { "/": () => search.input.select() }, label: "Search" },
    {
      keys: { n: () => act.step(viewer, 1), b: () => act.step(viewer, -1) },
      label: "Next and previous stage that changed something",
      needsLiveSource: true,
    },
    {
      keys: { N: () => act.step(viewer, 1, true), B: () => act.step(viewer, -1, true) },
      label: "Next and previous stage of all",
      needsLiveSource: true,
    },
    {
      keys: { d: setMode("merged"), s: setMode("sides") },
      label: "Diff, and side by side",
      needsLiveSource: true,
    },
    {
      keys: { j: () => changes.walk(1), k: () => changes.walk(-1) },
      label: "Next and previous change of a diff",
    },
    {
      keys: { ArrowUp: () => walker.along(false), ArrowDown: () => walker.along(true) },
      label: "Along an edge, to a producer or a consumer",
    },
    {
      keys: { ArrowLeft: () => walker.across(-1), ArrowRight: () => walker.across(1) },
      label: "To the other ends of that step",
    },
    {
      keys: { Enter: () => act.toggleSelected(viewer) },
      label: "Open or close the frame; or double-click it",
    },
    { keys: { h: () => act.toggleTrace(viewer) }, label: "Highlight all producers and consumers" },
    {
      keys: { i: () => act.toggleIsolation(viewer) },
      label: "Isolate the op's neighbourhood",
      needsLiveSource: true,
    },
    { keys: { t: () => act.toggleTable(viewer) }, label: "Tables", needsLiveSource: true },
    { keys: { x: () => act.toggleText(viewer) }, label: "Text beside the picture", needsLiveSource: true },
    {
      keys: { "[": () => act.stepLayer(viewer, -1), "]": () => act.stepLayer(viewer, 1) },
      label: "Previous and next of like layers",
      needsLiveSource: true,
    },
    { keys: { f: () => act.fit(viewer) }, label: "Fit" },
    {
      keys: { "+": () => act.zoom(viewer, 1.3), "-": () => act.zoom(viewer, 1 / 1.3) },
      label: "Zoom; or pinch, or Ctrl and the wheel",
    },
    {
      keys: { Escape: () => viewer.go({ pick: undefined }).then(() => tables.unmark()) },
      label: "Select nothing",
    },
    { keys: { "?": () => help.showModal() }, label: "This help" },
  ];
  return all.filter((binding) => viewer.source.isLive || !binding.needsLiveSource);
}

/** Installs the key bindings, and returns the help dialog. */
export function bindKeys(
  viewer: Viewer,
  search: Search,
  changes: ChangeList,
  tables: TablePanel,
): HTMLDialogElement {
  const help = h("dialog", "", { ariaLabel: "Keys", onclick: () => help.close() });
  const bindings = bindingsFor(viewer, search, changes, tables, help);
  const rows = bindings.map(({ keys, label }) => [
    h(
      "dt",
      "",
      {},
      Object.keys(keys).map((key) => h("kbd", "", {}, KEY_NAMES[key] ?? key)),
    ),
    h("dd", "", {}, label),
  ]);
  help.append(
    div(
      "bar",
      h("h2", "", {}, "Keys"),
      iconButton("close", "Close", () => help.close()),
    ),
    h("dl", "", {}, rows),
  );
  const actions = new Map(bindings.flatMap((binding) => Object.entries(binding.keys)));
  addEventListener("keydown", (event) => {
    const owners = event.key === "Enter" ? "input, select, button, summary" : "input, select";
    const isTaken =
      document.querySelector("dialog[open]") ||
      event.ctrlKey ||
      event.metaKey ||
      event.altKey ||
      (event.target instanceof Element && event.target.closest(owners));
    const action = actions.get(event.key === "=" ? "+" : event.key);
    if (isTaken || !action) return;
    event.preventDefault();
    action();
  });
  return help;
}
