// The controls for a table's options, as the server declares them.

import type { Control, TableTab } from "./answers";
import { div, fill, h } from "./dom";

export class TableControls {
  readonly element = div("controls");
  private shown = "";
  private values: Record<string, string> = {};

  constructor(private readonly onChange: (values: Record<string, string>) => void) {}

  show(tab: TableTab | undefined, values: Record<string, string>): void {
    const wanted = JSON.stringify([tab?.name, values]);
    if (!tab || wanted === this.shown) return;
    this.shown = wanted;
    this.values = values;
    this.element.hidden = tab.controls.length === 0;
    fill(
      this.element,
      tab.controls.map((control) =>
        h("label", "", { title: control.help }, control.name, this.field(tab.name, control)),
      ),
    );
  }

  private field(table: string, { name, type, choices, initial }: Control): HTMLElement {
    const key = `set.${name}`;
    const value = this.values[key] ?? initial;
    const set = (text: string): void => {
      this.values = { ...this.values, [key]: text };
      this.shown = JSON.stringify([table, this.values]); // The field keeps the focus, since it is not made again.
      this.onChange(this.values);
    };
    if (choices.length > 0) {
      const options = [...(initial ? [] : [""]), ...choices].map((choice) =>
        h("option", "", { selected: choice === value }, choice),
      );
      const select = h("select", "", { onchange: () => set(select.value) }, options);
      return select;
    }
    if (type === "flag") {
      const box = h("input", "", {
        type: "checkbox",
        checked: value === "true",
        onchange: () => set(String(box.checked)),
      });
      return box;
    }
    const input = h("input", "", {
      type: type === "int" ? "number" : "text",
      min: "0",
      value,
      onchange: () => set(input.value),
    });
    return input;
  }
}
