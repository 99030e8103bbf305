// Answers from the core as WebAssembly. Each compilation that is opened has a worker while it is shown.

import type { Answers, Session } from "../answers";
import { parametersOf, type Question, type Source } from "../source";
import { Connection } from "./connection";
import type { Opening } from "./messages";
import { pngOf } from "./png";
import { Progress } from "./progress";

const LABELS: Record<string, string> = {
  picture: "Drawing",
  export: "Drawing",
  changes: "Comparing",
  search: "Searching",
  table: "Making the table",
  contents: "Reading the tensor",
};

/** The user waits for none of these, so they show no progress. */
const UNASKED = ["overview", "figures", "cost"];

interface Compilation {
  opening: Opening;
  connection?: Connection;
  opened?: Promise<unknown>;
  /** The latest answer, and whether the worker has nothing to add to it. */
  session?: Session;
  isSessionFinal?: boolean;
}

export class Engine implements Source {
  readonly isLive = true;
  readonly progress = new Progress(() => this.stop(new Error("Cancelled.")));
  /** By the number of the drop. */
  private readonly compilations: Compilation[] = [];
  /** Those that are being opened. */
  private readonly pending = new Set<Compilation>();
  private readonly labels: string[] = [];
  /** It loads while the user is still choosing files. */
  private spare?: Connection = new Connection();

  /** Returns the number of the drop, which the first one does without. */
  async open(opening: Opening): Promise<number | undefined> {
    const compilation: Compilation = { opening };
    const earlier = [...this.compilations];
    this.pending.add(compilation);
    await this.waitFor("Opening", this.connect(compilation)).finally(() => this.pending.delete(compilation));
    this.stop(new Error("Other files were opened."), earlier);
    return this.compilations.push(compilation) - 1 || undefined;
  }

  async ask<Route extends keyof Answers>(route: Route, question: Question): Promise<Answers[Route]> {
    // With one thread, reading ahead would only keep the user's next request waiting.
    if (route === "prepare") return {} as Answers[Route];
    if (route === "session") return (await this.session(question)) as Answers[Route];
    return JSON.parse(new TextDecoder().decode(await this.request(route, question, UNASKED.includes(route))));
  }

  async image(question: Question, format: "svg" | "png"): Promise<Blob> {
    const svg = new Blob([await this.request("export", question)], { type: "image/svg+xml" });
    return format === "svg" ? svg : pngOf(svg);
  }

  /** The files never change, so polling asks the worker only while it compares stages, and never restarts it. */
  private async session(question: Question): Promise<Session> {
    const compilation = this.compilationOf(question);
    const isPoll = Boolean(question.trace);
    if (isPoll && compilation.connection?.ending && compilation.session && !compilation.isSessionFinal)
      return {
        ...compilation.session,
        trouble: `The stages were not all compared. ${compilation.connection.ending.message}`,
      };
    if (isPoll && compilation.session && compilation.isSessionFinal) return compilation.session;
    if (!isPoll)
      this.stop(
        new Error("Other files were opened."),
        this.compilations.filter((other) => other !== compilation),
      );
    const session: Session = JSON.parse(
      new TextDecoder().decode(await this.request("session", question, isPoll)),
    );
    compilation.session = session;
    compilation.isSessionFinal =
      session.stages.length < 2 || session.stages.every((stage) => stage.first !== undefined);
    return session;
  }

  private compilationOf(question: Question): Compilation {
    const compilation = this.compilations[Number(question.drop ?? 0)];
    if (!compilation) throw new Error("This page no longer holds those files; open them again.");
    return compilation;
  }

  private request(route: string, question: Question, isQuiet = false): Promise<Uint8Array<ArrayBuffer>> {
    const answer = this.connect(this.compilationOf(question)).then((connection) =>
      connection.send({ parameters: parametersOf({ ...question, route }) }),
    );
    return isQuiet ? answer : this.waitFor(LABELS[route] ?? "Working", answer);
  }

  /** Opens the compilation in a new worker, unless it has one that still runs. */
  private async connect(compilation: Compilation): Promise<Connection> {
    if (!compilation.connection || compilation.connection.ending) {
      const connection = this.spare ?? new Connection();
      this.spare = undefined;
      connection.onRead = (read, total) => this.progress.showRead(read, total);
      const opened = connection.send({ opening: compilation.opening });
      opened.catch((error: Error) => connection.end(error));
      Object.assign(compilation, { connection, opened, isSessionFinal: false });
    }
    const { connection, opened } = compilation as Required<Compilation>;
    await opened;
    return connection;
  }

  private async waitFor<T>(label: string, work: Promise<T>): Promise<T> {
    this.labels.push(label);
    this.progress.show(this.labels[0]);
    try {
      return await work;
    } finally {
      this.labels.splice(this.labels.indexOf(label), 1);
      this.progress.show(this.labels[0] ?? "");
    }
  }

  private stop(reason: Error, compilations = [...this.compilations, ...this.pending]): void {
    for (const { connection } of compilations) connection?.end(reason);
  }
}
