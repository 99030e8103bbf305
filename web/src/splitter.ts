import { h } from "./dom";

const LEAST_SIZE = 140;
const KEY_STEP = 24;
const GROWING_KEYS = {
  left: ["ArrowLeft", "ArrowRight"],
  right: ["ArrowRight", "ArrowLeft"],
  top: ["ArrowUp", "ArrowDown"],
};

/** Gives a panel a handle on one edge, which resizes it by a drag or the arrow keys. A double click undoes that. */
export function resizable(panel: HTMLElement, edge: keyof typeof GROWING_KEYS): HTMLElement {
  const handle = h("div", `splitter ${edge}`, { role: "separator", tabIndex: 0, ariaLabel: "Resize" });
  const side = edge === "top" ? "height" : "width";
  const resize = (size: number): void => {
    const most = 0.7 * (edge === "top" ? innerHeight : innerWidth);
    panel.style[side] = `${Math.max(LEAST_SIZE, Math.min(size, most))}px`;
  };
  handle.onpointerdown = (event) => {
    event.preventDefault();
    handle.setPointerCapture(event.pointerId);
  };
  handle.onpointermove = ({ pointerId, clientX, clientY }) => {
    const box = panel.getBoundingClientRect();
    if (handle.hasPointerCapture(pointerId))
      resize({ left: box.right - clientX, right: clientX - box.left, top: box.bottom - clientY }[edge]);
  };
  handle.onkeydown = (event) => {
    const way = GROWING_KEYS[edge].indexOf(event.key);
    if (way < 0) return;
    event.stopPropagation();
    resize(panel.getBoundingClientRect()[side] + (way === 0 ? KEY_STEP : -KEY_STEP));
  };
  handle.ondblclick = () => panel.style.removeProperty(side);
  panel.append(handle);
  return panel;
}
