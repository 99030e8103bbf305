// The first screen, which later comes back behind the button "Open".

import type { Report } from "../answers";
import { button, div, fill, h, iconButton, messageOf, span } from "../dom";
import { type Choice, dropped, inFolder, picked } from "../files";
import { onDrop } from "../session";
import { showError } from "../toast";
import { INSTALL_LINE } from "./connection";
import type { Opening } from "./messages";
import { openingOf, packedFile, packedJson } from "./packed";

interface Example extends Report {
  title: string;
}

/** What can be opened beside the graph, in the order in which `view` takes them. */
const EXTRAS = {
  earlier: { label: "Earlier profile", option: "profile" },
  profile: { label: "Profile", option: "profile" },
  expected: { label: "Expected tensors", option: "compare" },
  actual: { label: "Actual tensors", option: "compare" },
};
type Extra = keyof typeof EXTRAS;

/** Parses flags as a command line has them, such as `--graph-id 3 --asides`. */
function optionsIn(text: string): [string, string][] {
  const options: [string, string[]][] = [];
  for (const [, quoted, bare] of text.matchAll(/["']([^"']*)["']|(\S+)/g)) {
    const flag = /^--([^=]+)(?:=(.*))?$/.exec(bare ?? "");
    if (flag) options.push([flag[1], flag[2] === undefined ? [] : [flag[2]]]);
    else if (options.length > 0) options[options.length - 1][1].push(quoted ?? bare);
    else throw new Error(`Options start with two dashes, and '${quoted ?? bare}' does not.`);
  }
  return options.flatMap(([name, values]) =>
    (values.length > 0 ? values : ["true"]).map((value): [string, string] => [name, value]),
  );
}

function picker(
  label: string,
  isFolder: boolean,
  name: string,
  take: (choice: Choice) => void,
): HTMLElement[] {
  const input = h("input", "", {
    type: "file",
    hidden: true,
    multiple: true,
    webkitdirectory: isFolder,
    name,
  });
  input.onchange = () => {
    if (input.files?.length) take(picked(input.files));
    input.value = "";
  };
  return [button("chip", () => input.click(), label), input];
}

async function saveLicences(): Promise<void> {
  h("a", "", {
    href: URL.createObjectURL(await packedFile("licences").blob()),
    download: "licences.txt",
  }).click();
}

export class StartScreen {
  private readonly message = h("p", "warning", { role: "alert" });
  private readonly flags = h("input", "", {
    ariaLabel: "Options",
    placeholder: "--graph-id 3 --shape x=1x16",
    spellcheck: false,
  });
  private readonly more = h("details");
  private readonly closer = Object.assign(
    iconButton("close", "Close", () => this.element.close()),
    { hidden: true },
  );
  readonly element = h("dialog", "start", { ariaLabel: "Open", open: true });
  private graph?: Opening;
  private readonly extras: Partial<Record<Extra, Choice>> = {};

  constructor(private readonly open: (opening: Opening) => Promise<void>) {
    const take = (choice: Choice) => this.attempt(() => this.openChoice(choice));
    const examples = (packedJson<Example[]>("examples") ?? []).map((example) =>
      button("link", () => this.attempt(async () => this.openGraph(await openingOf(example))), example.title),
    );
    this.element.append(
      div(
        "sheet",
        div("bar", h("h1", "", {}, "irscope"), this.closer),
        h(
          "p",
          "lead",
          {},
          "irscope shows what a deep-learning compiler did to a model: its graphs, what each pass changed, and what each op costs.",
        ),
        div(
          "target",
          h("h2", "", {}, "Drop a model, a folder of dumps, a pass log or an archive"),
          div("faint", "ONNX, MLIR, XLA, PyTorch, TVM, Paddle, Ascend GE, MegEngine"),
          div(
            "flow",
            picker("Choose files", false, "files", take),
            picker("Choose a folder", true, "folder", take),
          ),
        ),
        this.message,
        h(
          "p",
          "",
          {},
          h("b", "", {}, "Nothing is uploaded."),
          " This page reads your files on this computer.",
        ),
        h("h3", "", {}, "Examples"),
        div("examples", examples),
        this.more,
        h(
          "p",
          "faint",
          {},
          location.protocol !== "file:" && [
            h("a", "link", { href: location.pathname, download: "irscope.html" }, "Save this page"),
            " to use it with no network. ",
          ],
          "For the command line and Python, install a release's wheel: ",
          span("code", INSTALL_LINE),
          ". ",
          button("link", saveLicences, "Licences"),
        ),
      ),
    );
    this.flags.onchange = () => this.attempt(() => this.reopen());
    this.renderExtras();
    addEventListener("keydown", ({ key }) => key === "Escape" && this.graph && this.element.close());
    onDrop((transfer, target) => {
      if (!transfer.types.includes("Files")) return;
      const extra = target instanceof Element && target.closest<HTMLElement>("[data-extra]")?.dataset.extra;
      const choice = dropped(transfer);
      this.attempt(async () =>
        extra ? this.setExtra(extra as Extra, await choice) : this.openChoice(await choice),
      );
    });
  }

  /** Opens what a report holds. */
  openReport(report: Report): void {
    this.element.close();
    this.attempt(async () => this.openGraph({ ...(await openingOf(report)), isSaved: true }));
  }

  private attempt(work: () => Promise<void>): void {
    fill(this.message);
    work().catch((error: unknown) => {
      if (!this.graph) this.element.show();
      if (this.element.open) fill(this.message, messageOf(error));
      else showError(messageOf(error));
    });
  }

  private async openChoice(choice: Choice): Promise<void> {
    try {
      await this.openGraph({ files: choice.files, options: [["path", choice.name]] });
    } catch (error) {
      if (!messageOf(error).includes("it is a profile, not a graph")) throw error;
      await this.setExtra("profile", choice);
      if (!this.graph)
        throw new Error(`${choice.name} is a profile. Now drop the model that it was taken of.`);
    }
  }

  /** What was chosen beside one graph does not carry over to the next, unless the user can see it. */
  private async openGraph(graph: Opening): Promise<void> {
    const keepsExtras = this.element.open && this.more.open;
    await this.open(keepsExtras ? this.withExtras(graph) : graph);
    this.graph = graph;
    if (!keepsExtras) {
      for (const extra of Object.keys(this.extras)) delete this.extras[extra as Extra];
      this.flags.value = "";
      this.renderExtras();
    }
    this.closer.hidden = false;
    this.element.classList.add("over");
    this.element.close();
  }

  private async setExtra(extra: Extra, choice: Choice | undefined): Promise<void> {
    this.extras[extra] = choice;
    this.more.open = true;
    this.renderExtras();
    // One run cannot be compared, so the screen stays until the other is there too.
    if (Boolean(this.extras.expected) === Boolean(this.extras.actual)) await this.reopen();
  }

  private async reopen(): Promise<void> {
    if (!this.graph) return;
    await this.open(this.withExtras(this.graph));
    this.element.close();
  }

  private withExtras(graph: Opening): Opening {
    const chosen = Object.entries(EXTRAS).flatMap(([extra, { label, option }]) => {
      const choice = this.extras[extra as Extra];
      return choice
        ? [{ option, path: `${label}/${choice.name}`, files: inFolder(label, choice.files).files }]
        : [];
    });
    const added = [
      ...chosen.map(({ option, path }): [string, string] => [option, path]),
      ...optionsIn(this.flags.value),
    ];
    const kept = graph.options.filter(([name]) => !added.some(([other]) => other === name));
    return {
      ...graph,
      files: [...graph.files, ...chosen.flatMap(({ files }) => files)],
      options: [...kept, ...added],
    };
  }

  private renderExtras(): void {
    const row = (extra: Extra): HTMLElement => {
      const set = (choice?: Choice) => this.attempt(() => this.setExtra(extra, choice));
      const chosen = this.extras[extra];
      const element = div(
        "extra",
        span("", EXTRAS[extra].label),
        chosen
          ? [span("code", chosen.name), iconButton("close", `Remove ${chosen.name}`, () => set())]
          : [picker("Files", false, extra, set), picker("Folder", true, `${extra}-folder`, set)],
      );
      element.dataset.extra = extra;
      return element;
    };
    fill(
      this.more,
      h("summary", "", {}, "Add a profile, two runs to compare, or options"),
      (["profile", "earlier", "expected", "actual"] as const).map(row),
      h("label", "extra", {}, span("", "Options"), this.flags),
    );
  }
}
