import { toggleIsolation, toggleSelected, toggleTrace } from "./actions";
import { type Attr, Look, type Op, type Operand } from "./answers";
import { button, type Child, div, h, span } from "./dom";
import { figureSection } from "./overview";
import {
  attrFields,
  fields,
  folded,
  functionLink,
  heading,
  opLink,
  section,
  userLinks,
  valueLink,
} from "./parts";
import type { Viewer } from "./viewer";

export function selectionTools(viewer: Viewer, isOp: boolean): HTMLElement {
  const { selected } = viewer.activePane;
  const { isLive } = viewer.source;
  const tool = (label: string, title: string, isOn: boolean, act: (viewer: Viewer) => void): HTMLElement =>
    Object.assign(
      button("chip", () => act(viewer), label),
      { title, ariaPressed: String(isOn) },
    );
  return div(
    "tools",
    tool(
      "Trace",
      "Highlight all that it depends on and all that depends on it (h)",
      viewer.state.traces,
      toggleTrace,
    ),
    isLive &&
      isOp &&
      tool("Isolate", "Show only its neighbourhood (i)", Boolean(viewer.state.around), toggleIsolation),
    selected &&
      viewer.canToggle(selected) &&
      tool(
        selected.look === Look.openFrame ? "Close" : "Open",
        "Open or close the frame (Enter)",
        false,
        toggleSelected,
      ),
  );
}

function operandField(viewer: Viewer, stage: number, operand: Operand): [string, Child] {
  const { value } = operand;
  return [
    operand.port || String(operand.slot),
    [
      valueLink(viewer, stage, value),
      operand.expected && div("faint", `expects ${operand.expected}`),
      value?.producer &&
        div(
          "flow",
          span("arrow up", "↑"),
          opLink(viewer, stage, value.producer),
          operand.back && span("faint", "last turn"),
        ),
    ],
  ];
}

function sourceLines({ source }: Op): HTMLElement {
  const lines = source.lines.map((line, i) => div("", span("number", String(source.first_line + i)), line));
  return section(
    "Source",
    div("faint", source.place),
    lines.length > 0 && h("pre", "", { tabIndex: 0 }, lines, source.cut && div("faint", "…")),
  );
}

/** Shows lines of the model by the names of their files, with the whole paths as tooltips. */
function modelLines(viewer: Viewer, sources: string[]): Child {
  const shown = 6;
  const link = (name: string): Child =>
    viewer.source.isLive ? button("link", () => viewer.go({ text: "model" }), name) : name;
  const lines = sources.map((line) => h("div", "", { title: line }, link(line.replace(/^.*[/\\]/, ""))));
  return [
    lines.slice(0, shown),
    lines.length > shown && folded(`${lines.length - shown} more`, lines.slice(shown)),
  ];
}

export function opPanel(viewer: Viewer, stage: number, op: Op, change: Child, history: Child): Child {
  const isListing = (attr: Attr): boolean => attr.text.includes("\n");
  const listing = (title: string, text: string): HTMLElement =>
    section(title, h("pre", "listing", { tabIndex: 0 }, text));
  const listings = op.attrs.filter(isListing).map((attr) => listing(attr.name, attr.text));
  const major = op.attrs.filter((attr) => !attr.minor && !isListing(attr));
  const ofOperands = op.operands.flatMap(({ port, slot, attrs }) =>
    attrs.map((attr) => ({ ...attr, name: `${port || `operand ${slot}`} ${attr.name}` })),
  );
  const minor = [
    ...op.attrs.filter((attr) => attr.minor && !attr.is_code && !isListing(attr)),
    ...ofOperands,
  ];
  const operands = op.operands.map((operand) => operandField(viewer, stage, operand));
  const results = op.results.map((result, i): [string, Child] => [
    result.port || String(i),
    [valueLink(viewer, stage, result.value), userLinks(viewer, stage, result)],
  ]);
  return [
    heading(op.type, op.name),
    selectionTools(viewer, true),
    fields([
      ["id", String(op.id)],
      ["scope", op.scope],
      ["function", functionLink(viewer, op.function)],
      ["stream", op.stream],
      ["made from", op.origins.join(", ")],
      ["model", op.sources.length > 0 && modelLines(viewer, op.sources)],
    ]),
    figureSection(viewer, { stage, op: op.id }),
    change,
    major.length + minor.length > 0 &&
      section(
        "Attributes",
        attrFields(major),
        minor.length > 0 && folded(`${minor.length} of the compiler's own`, attrFields(minor)),
      ),
    operands.length > 0 && section("Operands", fields(operands)),
    op.after.length > 0 &&
      section(
        "Runs after",
        op.after.map((earlier) => div("flow", opLink(viewer, stage, earlier))),
      ),
    op.event_ends.length > 0 &&
      section(
        "The other end of its event",
        op.event_ends.map((end) => div("flow", opLink(viewer, stage, end))),
      ),
    results.length > 0 && section("Results", fields(results)),
    op.code !== "" && listing("Code", op.code),
    listings,
    history,
    sourceLines(op),
  ];
}
