import { exportView, toggleTable, toggleText, toggleTheme } from "./actions";
import { button, type Child, div, fill, h, iconButton, messageOf, option, span } from "./dom";
import type { Search } from "./search";
import { LABELS, type State } from "./state";
import type { Viewer } from "./viewer";

function modeSwitch(viewer: Viewer): HTMLElement {
  const modes: [State["mode"], string][] = [
    ["graph", "Graph"],
    ["merged", "Diff"],
    ["sides", "Side by side"],
  ];
  const buttons = modes.map(([mode, label]) => button("", () => viewer.go({ mode }), label));
  const element = div("segments", buttons);
  viewer.listen(() => {
    element.hidden = viewer.session.stages.length < 2;
    buttons.forEach((choice, i) => {
      choice.ariaPressed = String(modes[i][0] === viewer.mode);
      choice.disabled = i > 0 && viewer.base === undefined;
      choice.title = choice.disabled ? "There is no stage before this one" : "";
    });
  });
  return element;
}

function laneSwitch(viewer: Viewer): HTMLElement {
  const lanes = button("", () => viewer.go({ lanes: !viewer.state.lanes }), "Stream lanes");
  const element = div("segments", lanes);
  viewer.listen(() => {
    element.hidden =
      viewer.mode !== "graph" || !viewer.session.tables.some((table) => table.name === "streams");
    lanes.ariaPressed = String(viewer.state.lanes);
  });
  return element;
}

/** Builds a menu that gives up the focus after a choice, so that the key bindings work again. */
function menu(label: string, choose: (value: string) => void): HTMLSelectElement {
  const select = h("select", "", { ariaLabel: label });
  select.onchange = () => {
    select.blur();
    choose(select.value);
  };
  return select;
}

function labelMenu(viewer: Viewer): HTMLElement {
  const select = menu("Edge labels", () => viewer.go({ labels: LABELS[select.selectedIndex] }));
  fill(
    select,
    LABELS.map((labels) => option(labels, labels)),
  );
  viewer.listen(() => Object.assign(select, { value: viewer.state.labels }));
  return h("label", "", {}, "Edges", select);
}

/** Loads a stage's columns only on hover or focus, since finding them costs a pass over the graph. */
function colourMenu(viewer: Viewer): HTMLElement {
  const select = menu("Colour by", (colour) => viewer.go({ colour: colour || undefined }));
  let groups: Child[] = [];
  let loaded = "";
  const render = (): void => {
    const { colour = "" } = viewer.state;
    fill(select, option("", "op kind"), groups);
    if (![...select.options].some((entry) => entry.value === colour))
      select.append(option(colour, colour.slice(colour.indexOf(":") + 1)));
    select.value = colour;
  };
  const load = async (): Promise<void> => {
    const { stage, drop } = viewer.state;
    if (loaded === `${drop} ${stage}` || viewer.failure) return;
    loaded = `${drop} ${stage}`;
    groups = await Promise.all(
      viewer.session.tables
        .filter((table) => table.colours)
        .map(async ({ name, title }) => {
          const { columns } = await viewer
            .ask("table", { stage, table: name, count: 0 })
            .catch(() => ({ columns: [] }));
          const useful = columns.filter((column) => column.colours);
          return (
            useful.length > 0 &&
            h(
              "optgroup",
              "",
              { label: title },
              useful.map((column) => option(`${name}:${column.name}`, column.name)),
            )
          );
        }),
    );
    render();
  };
  select.onfocus = load;
  viewer.listen(() => (select.length === 0 || select.value !== (viewer.state.colour ?? "")) && render());
  return h("label", "", { onpointerenter: load }, "Colour", select);
}

function exportMenu(viewer: Viewer, showError: (message: string) => void): HTMLElement {
  const select = menu("Export", (format) => {
    select.value = "";
    exportView(viewer, format === "png" ? "png" : "svg").catch((error: unknown) =>
      showError(messageOf(error)),
    );
  });
  fill(
    select,
    Object.assign(option("", "Export"), { hidden: true }),
    option("svg", "SVG"),
    option("png", "PNG"),
  );
  return select;
}

export function toolbar(
  viewer: Viewer,
  search: Search,
  showHelp: () => void,
  showError: (message: string) => void,
  controls: Child,
): HTMLElement {
  const title = span("title");
  viewer.listen(() => {
    fill(title, viewer.session.title);
    document.title = `${viewer.session.title} · irscope`;
    document.documentElement.dataset.theme = viewer.isDark ? "dark" : "light";
  });
  const live = viewer.source.isLive && [
    modeSwitch(viewer),
    laneSwitch(viewer),
    labelMenu(viewer),
    colourMenu(viewer),
    exportMenu(viewer, showError),
    iconButton("text", "Text (x)", () => toggleText(viewer)),
    iconButton("table", "Tables (t)", () => toggleTable(viewer)),
  ];
  return h(
    "header",
    "",
    {},
    div("brand", span("logo", "irscope"), title),
    search.element,
    div(
      "controls",
      live,
      controls,
      iconButton("theme", "Light or dark", () => toggleTheme(viewer)),
      iconButton("help", "Keys (?)", showHelp),
    ),
  );
}
