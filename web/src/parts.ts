// Pieces that the inspector's panels share.

import type { Attr, Change, Detail, OpRef, Value, ValueLink } from "./answers";
import { button, type Child, commas, div, h, span } from "./dom";
import type { Viewer } from "./viewer";

export function section(title: string, ...children: Child[]): HTMLElement {
  return h("section", "", { ariaLabel: title }, h("h3", "", {}, title), children);
}

export function heading(title: string, subtitle: string): HTMLElement {
  return div("heading", h("h2", "", {}, title), subtitle && div("name", subtitle));
}

/** Builds a definition list, leaving out the rows that have no value. */
export function fields(rows: [string, Child][]): HTMLElement {
  return h(
    "dl",
    "",
    {},
    rows.map(([key, value]) => (value ? [h("dt", "", {}, key), h("dd", "", {}, value)] : [])),
  );
}

export function folded(summary: string, ...children: Child[]): HTMLElement {
  return h("details", "", {}, h("summary", "", {}, summary), children);
}

export function attrFields(attrs: Attr[]): HTMLElement {
  return fields(attrs.map((attr) => [attr.name, span("code", attr.text)]));
}

export function opText(op: OpRef): Child {
  return [span("type", op.type), " ", span("faint", op.name || `#${op.id}`)];
}

/** An op that an offline page lacks is shown as text. */
export function opLink(viewer: Viewer, stage: number, op: OpRef): HTMLElement {
  if (viewer.source.holds?.({ kind: "op", stage, id: op.id }) === false) return span("", opText(op));
  return button("link", () => viewer.visit({ stage, id: op.id }), opText(op));
}

/** Returns a link that draws the function by itself. An offline page shows only the name. */
export function functionLink(viewer: Viewer, name: string): Child {
  const show = (): Promise<void> =>
    viewer.go({ function: name, mode: "graph", around: undefined }, { resets: true });
  return name && viewer.source.isLive ? button("link", show, name) : name;
}

export function valueLink(viewer: Viewer, stage: number, value: ValueLink | null): Child {
  if (!value) return span("faint", "empty");
  const type = value.type.replace(/ \(origin .*\)$/, ""); // The value's own panel shows the origin.
  const label = value.name || value.elements || type || value.role;
  const pick = { kind: "value", stage, id: value.id } as const;
  const link =
    viewer.source.holds?.(pick) === false
      ? span("", label)
      : button("link value", () => viewer.go({ pick }, { seeks: true }), label);
  const details = [
    value.role === "missing" ? "not defined" : "",
    type,
    value.name && value.elements && `= ${value.elements}`,
  ];
  return [link, div("faint", details.filter((detail) => detail && detail !== label).join(" "))];
}

export function userLinks(
  viewer: Viewer,
  stage: number,
  { users, user_count }: Pick<Value, "users" | "user_count">,
): Child {
  const links = users.map((user) => div("flow", span("arrow down", "↓"), opLink(viewer, stage, user)));
  const rest = [
    links.slice(4),
    user_count > users.length && div("faint", `and ${commas(user_count - users.length)} more`),
  ];
  return [links.slice(0, 4), links.length > 4 && folded(`${commas(user_count - 4)} more`, rest)];
}

/** Shows the removed lines of a kernel's code, and then the added ones. */
function codeChange({ key, before, after }: Detail): HTMLElement {
  const lines = (text: string, tag: "del" | "ins"): HTMLElement[] =>
    text ? text.split("\n").map((line) => div("code", h(tag, "", {}, line))) : [];
  return div("detail", span("faint", key || "code"), lines(before, "del"), lines(after, "ins"));
}

function detailLine(detail: Detail): HTMLElement {
  if (detail.aspect === "code") return codeChange(detail);
  const what = [detail.where, detail.key || (detail.aspect === "operand" ? "" : detail.aspect)]
    .filter(Boolean)
    .join(" ");
  return div(
    "detail",
    span("faint", what),
    " ",
    h("del", "", {}, detail.before || "none"),
    " → ",
    h("ins", "", {}, detail.after || "none"),
  );
}

/** The compiler's own annotations are many, so they are folded. */
export function detailLines(change: Change): Child {
  const { recipe = [] } = change;
  const annotations = change.details.filter((detail) => detail.aspect === "annotation");
  return [
    change.details.filter((detail) => detail.aspect !== "annotation").map(detailLine),
    recipe.length > 0 &&
      folded(
        "what it is made of",
        recipe.map((line) => div("code", line)),
      ),
    annotations.length > 0 && folded(`annotations: ${annotations.length}`, annotations.map(detailLine)),
  ];
}

/** Lists the ops of a change, with − before the old ones and + before the new ones. */
export function changeOps(viewer: Viewer, change: Change, [before, after]: number[]): Child {
  if (change.kind === "changed") return div("flow", opLink(viewer, after, change.after[0]));
  const side = (ops: OpRef[], stage: number, sign: HTMLElement): Child => {
    const lines = ops.map((op) => div("flow", sign.cloneNode(true), opLink(viewer, stage, op)));
    return lines.length > 6
      ? [lines.slice(0, 4), folded(`${commas(lines.length - 4)} more`, lines.slice(4))]
      : lines;
  };
  return [
    side(change.before, before, span("arrow removed", "−")),
    side(change.after, after, span("arrow added", "+")),
  ];
}
