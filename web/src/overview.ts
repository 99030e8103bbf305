// The figures that the inspector gives unasked: of the stage as a whole, and of the selection.

import type { Highlight, Topic, ValueLink } from "./answers";
import { button, type Child, commas, div, fill, h, messageOf, span } from "./dom";
import { fields, section } from "./parts";
import type { Shape } from "./picture";
import type { Question } from "./source";
import type { Viewer } from "./viewer";

/** Returns an element that fills in once the answer comes, so that the rest of the panel need not wait. */
function later<Answer>(answer: Promise<Answer>, show: (answer: Answer) => Child): HTMLElement {
  const element = div("");
  answer.then(
    (given) => fill(element, show(given)),
    (error: unknown) => fill(element, div("warning", messageOf(error))),
  );
  return element;
}

/** A scope leads to its frame if the picture has one, and anything else to its op or to its table. */
function follow(viewer: Viewer, topic: Topic, { label, op }: Highlight): Promise<void> {
  const pane = viewer.panes[1];
  const frame = pane.picture?.shapes.find((shape) => shape.key !== 0 && shape.op < 0 && shape.name === label);
  if (frame) return viewer.go({ pick: pane.pickOf(frame) }, { seeks: true });
  return op >= 0 ? viewer.visit({ stage: viewer.state.stage, id: op }) : viewer.go({ table: topic.table });
}

function topicSection(viewer: Viewer, topic: Topic): HTMLElement {
  const rows = topic.highlights.map((highlight) =>
    div(
      "highlight",
      button(topic.is_bad ? "link fault" : "link", () => follow(viewer, topic, highlight), highlight.label),
      span("", highlight.figure),
    ),
  );
  return section(
    topic.title,
    rows,
    topic.more > 0 &&
      button("link", () => viewer.go({ table: topic.table }), `and ${commas(topic.more)} more`),
  );
}

export function overviewSections(viewer: Viewer): Child {
  return (
    viewer.source.isLive &&
    later(viewer.ask("overview", { stage: viewer.state.stage }), ({ topics }) =>
      topics.map((topic) => topicSection(viewer, topic)),
    )
  );
}

/** Gives the cost, time and error of an op or a frame, and for like layers a link to each. */
export function figureSection(viewer: Viewer, question: Question, frame?: Shape): Child {
  if (!viewer.source.isLive) return undefined;
  return later(viewer.ask("figures", question), ({ figures, instances }) => [
    figures.length > 0 && section("Figures", fields(figures.map(({ label, figure }) => [label, figure]))),
    frame &&
      instances.length > 0 &&
      section(
        `${instances.length} like layers`,
        instances.map(({ title, key, figure }) =>
          div(
            key === frame.key ? "highlight current" : "highlight",
            button("link", () => viewer.showInstance(frame, viewer.activePane, key), title),
            span("", figure),
          ),
        ),
      ),
  ]);
}

/** Offers to give a shape to an input that has open dims. */
export function shapeField(viewer: Viewer, { name, type }: ValueLink): Child {
  const given = viewer.state.shapes?.split(";") ?? [];
  const own = given.find((shape) => shape.startsWith(`${name}=`));
  const dims = type.split(" ")[1] ?? "?";
  if (!viewer.source.isLive || !name || (!own && /^(scalar|[\d×]+)$/.test(dims))) return undefined;
  const input = h("input", "shape", {
    value: own?.slice(name.length + 1) ?? "",
    placeholder: `Give it a shape, such as ${dims
      .split("×")
      .map((dim) => (/^\d+$/.test(dim) ? dim : "1"))
      .join("x")}`,
    pattern: "\\d+([x×]\\d+)*",
    ariaLabel: `The shape of ${name}`,
  });
  input.onchange = () => {
    if (!input.reportValidity()) return;
    const bound = input.value && `${name}=${input.value.replaceAll("×", "x")}`;
    void viewer.go({
      shapes: [...given.filter((shape) => shape !== own), bound].filter(Boolean).join(";") || undefined,
    });
  };
  return input;
}
