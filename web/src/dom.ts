// Builds elements. A string child is always text, never markup, so any name is safe.

export type Child = Node | string | false | null | undefined | Child[];
type Tags = HTMLElementTagNameMap;

function nodesOf(children: Child[]): (Node | string)[] {
  return children.flatMap((child) => (Array.isArray(child) ? nodesOf(child) : child || []));
}

export function h<Tag extends keyof Tags>(
  tag: Tag,
  className = "",
  properties: Partial<Omit<Tags[Tag], "style">> = {},
  ...children: Child[]
): Tags[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  if (className) element.className = className;
  element.append(...nodesOf(children));
  return element;
}

export const div = (className: string, ...children: Child[]): HTMLDivElement =>
  h("div", className, {}, children);
export const span = (className: string, ...children: Child[]): HTMLSpanElement =>
  h("span", className, {}, children);

export function button(
  className: string,
  onclick: (event: MouseEvent) => void,
  ...children: Child[]
): HTMLButtonElement {
  const element = h("button", className, { type: "button" }, children);
  element.onclick = (event) => {
    if (event.detail > 0) element.blur(); // After a click with the mouse, Enter belongs to the picture.
    onclick(event);
  };
  return element;
}

/** Replaces the children. If one had the keyboard's focus, that goes to the one that takes its place. */
export function fill(element: Element, ...children: Child[]): void {
  const controls = (): HTMLElement[] => [...element.querySelectorAll<HTMLElement>("button, summary")];
  const focused = document.activeElement;
  const index =
    focused instanceof HTMLElement && element.contains(focused) ? controls().indexOf(focused) : -1;
  element.replaceChildren(...nodesOf(children));
  if (index < 0) return;
  const made = controls();
  const twin = made.find((control) => control.textContent === focused?.textContent);
  (twin ?? made[Math.min(index, made.length - 1)])?.focus({ preventScroll: true });
}

const ICONS = {
  plus: "M8 3v10M3 8h10",
  minus: "M3 8h10",
  fit: "M2.5 6V2.5H6M10 2.5h3.5V6M13.5 10v3.5H10M6 13.5H2.5V10",
  unfold: "M5 5.5 8 2.5l3 3M5 10.5l3 3 3-3M3 8h10",
  fold: "M5 2.5l3 3 3-3M5 13.5l3-3 3 3M3 8h10",
  table: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 6.5V13",
  text: "M2.5 3.5h11M5 6.5h8.5M5 9.5h6M2.5 12.5h8",
  theme: "M13 9.5A5.5 5.5 0 0 1 6.5 3 5.5 5.5 0 1 0 13 9.5z",
  help: "M5.5 6a2.5 2.5 0 1 1 3.6 2.25C8.4 8.6 8 9.1 8 10M8 12.4v.2",
  close: "M4 4l8 8M12 4l-8 8",
  compare: "M2.5 5.5h10L10 3M13.5 10.5h-10L6 13",
  previous: "M4 10l4-4 4 4",
  next: "M4 6l4 4 4-4",
} as const;

export function iconButton(
  icon: keyof typeof ICONS,
  label: string,
  onclick: (event: MouseEvent) => void,
): HTMLButtonElement {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", "0 0 16 16");
  svg.appendChild(document.createElementNS(svg.namespaceURI, "path")).setAttribute("d", ICONS[icon]);
  return Object.assign(button("icon", onclick, svg), { title: label, ariaLabel: label });
}

/** Lets a long name, such as OptimizeOriginalGraph_FeOpJudgeAfter, wrap between its words. */
export function breakable(name: string): Child {
  return name.split(/(?<=[a-z_])(?=[A-Z])/).map((word) => [word, h("wbr")]);
}

export function option(value: string, label: string): HTMLOptionElement {
  return h("option", "", { value }, label);
}

export const commas = (number: number): string => number.toLocaleString("en-US");
export const counted = (count: number, noun: string): string =>
  `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** Returns the next or previous index, wrapping around. From -1, that is the first or the last. */
export function cycle(current: number, direction: number, count: number): number {
  return (Math.max(current, direction > 0 ? -1 : 0) + direction + count) % count;
}

/** Runs jobs of which only the latest matters. A job must check `isCurrent` after each await. */
export class Latest {
  private generation = 0;

  constructor(private readonly onError: (message: string) => void) {}

  async run(job: (isCurrent: () => boolean) => Promise<void>): Promise<void> {
    const generation = ++this.generation;
    const isCurrent = (): boolean => generation === this.generation;
    await job(isCurrent).catch((error: unknown) => isCurrent() && this.onError(messageOf(error)));
  }
}
