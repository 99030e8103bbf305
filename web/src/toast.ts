import { fill, h } from "./dom";

export const toast = h("div", "toast", { role: "alert", onclick: () => fill(toast) });
let timer = 0;

export function showError(message: string): void {
  fill(toast, message);
  clearTimeout(timer);
  timer = window.setTimeout(() => fill(toast), 10_000);
}
