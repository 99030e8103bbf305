// The panes, and what floats over them.

import { expand, fit, stageTitle, toggleIsolation, zoom } from "./actions";
import { Mark } from "./answers";
import { button, type Child, counted, div, fill, iconButton, span } from "./dom";
import { css } from "./picture";
import { stateOf } from "./state";
import type { Viewer } from "./viewer";

function viewTools(viewer: Viewer): HTMLElement {
  const all = iconButton("unfold", "Open all frames", () => expand(viewer, "all"));
  const none = iconButton("fold", "Close all frames", () => expand(viewer, "none"));
  viewer.listen(() => {
    all.ariaPressed = String(viewer.state.expand === "all");
    none.ariaPressed = String(viewer.state.expand === "none");
  });
  return div(
    "float view-tools",
    iconButton("plus", "Zoom in (+)", () => zoom(viewer, 1.3)),
    iconButton("minus", "Zoom out (−)", () => zoom(viewer, 1 / 1.3)),
    iconButton("fit", "Fit (f)", () => fit(viewer)),
    all,
    none,
  );
}

function legendOf(viewer: Viewer): Child {
  const { picture } = viewer.panes[1];
  const colours = (viewer.isDark ? picture?.dark : picture?.light)?.legend ?? [];
  const entries = picture?.legend.map((label, i) => {
    const swatch = span("swatch");
    swatch.style.background = css(colours[i]);
    return div("flow", swatch, label);
  });
  return viewer.state.colour && picture && [div("faint", viewer.notes[viewer.notes.length - 1]), entries];
}

function isolationBar(viewer: Viewer): Child {
  const { around, radius } = viewer.state;
  const isCut = viewer.panes[1].picture?.shapes.some((shape) => shape.mark === Mark.focus);
  const resize = (by: number) => () => viewer.go({ radius: Math.max(1, radius + by) });
  return (
    around &&
    viewer.mode === "graph" &&
    div(
      "float isolation",
      span("", isCut ? `Within ${counted(radius, "edge")}` : "The isolated op is not in this stage"),
      iconButton("minus", "Fewer", resize(-1)),
      iconButton("plus", "More", resize(1)),
      iconButton("close", "Show the whole graph (i)", () => toggleIsolation(viewer)),
    )
  );
}

function captionOf(viewer: Viewer, side: number): Child {
  const { picture } = viewer.panes[side];
  const [before, after] = [viewer.stage(viewer.base), viewer.stage()].map(stageTitle);
  const title = viewer.mode === "merged" ? `${before} → ${after}` : [before, after][side];
  return [
    viewer.source.isLive && viewer.session.stages.length > 1 && span("label", title),
    viewer.mode === "graph" &&
      viewer.state.function &&
      button(
        "label",
        () => viewer.go({ function: undefined, around: undefined }, { resets: true }),
        `Function ${viewer.state.function} ✕`,
      ),
    picture?.partial &&
      button(
        "label fault",
        () => viewer.go({ pick: undefined }),
        "Partial: some of the graph could not be read",
      ),
    side === 1 && viewer.session.trouble && span("label fault", viewer.session.trouble),
  ];
}

export function stageArea(viewer: Viewer): HTMLElement {
  const [legend, isolation, failure] = [div("float legend"), div(""), div("failure")];
  const element = div(
    "panes",
    viewer.panes.map((pane) => pane.element),
    viewTools(viewer),
    legend,
    isolation,
    failure,
  );
  viewer.panes[0].element.hidden = true;
  viewer.listen(() => {
    element.ariaBusy = String(viewer.isBusy);
    if (viewer.isBusy) return;
    for (const side of [0, 1]) fill(viewer.panes[side].caption, captionOf(viewer, side));
    fill(legend, legendOf(viewer));
    fill(isolation, isolationBar(viewer));
    const plain = { ...stateOf(""), stage: viewer.state.stage, drop: viewer.state.drop };
    fill(
      failure,
      viewer.failure && [
        div("", viewer.failure),
        button("chip", () => viewer.go(plain, { resets: true }), "Try again"),
      ],
    );
  });
  return element;
}
