import { button, div, fill, h, span } from "../dom";

/** Work that ends sooner shows nothing. */
const DELAY_MS = 300;

const megabytes = (bytes: number): string => Math.round(bytes / 1e6).toLocaleString("en-US");

/** Says what the user is waiting for, and lets them cancel it. */
export class Progress {
  private readonly text = span("");
  private readonly bar = h("progress");
  readonly element = Object.assign(div("float progress", this.bar, this.text), {
    hidden: true,
    role: "status",
  });
  private timer = 0;
  private label = "";
  private start = 0;
  private lastRead = 0;

  constructor(cancel: () => void) {
    this.element.append(button("chip", cancel, "Cancel"));
  }

  /** An empty label ends it. */
  show(label: string): void {
    if (label && !this.label) {
      this.start = performance.now();
      this.timer = window.setInterval(() => this.tick(), DELAY_MS);
    }
    this.label = label;
    if (label) return;
    clearInterval(this.timer);
    this.element.hidden = true;
  }

  showRead(read: number, total: number): void {
    this.lastRead = performance.now();
    this.bar.value = read / total;
    fill(this.text, `Reading: ${megabytes(read)} of ${megabytes(total)} MB`);
  }

  private tick(): void {
    this.element.hidden = false;
    if (performance.now() - this.lastRead < 2 * DELAY_MS) return;
    this.bar.removeAttribute("value");
    fill(this.text, `${this.label}: ${Math.round((performance.now() - this.start) / 1000)} s`);
  }
}
