// The browser build: the whole viewer, with the core as WebAssembly in a worker.

import type { Report } from "../answers";
import { firstState, liveViewer, prefersDark, showViewer } from "../app";
import { button } from "../dom";
import { navigate } from "../session";
import { stateOf } from "../state";
import { toast } from "../toast";
import type { Viewer } from "../viewer";
import { Engine } from "./engine";
import type { Opening } from "./messages";
import { packedJson } from "./packed";
import { StartScreen } from "./start_screen";

const engine = new Engine();
let shown: Viewer | undefined;

async function open(opening: Opening): Promise<void> {
  const drop = await engine.open(opening);
  const session = await engine.ask("session", { drop });
  if (shown) {
    void navigate(shown, { ...firstState(session), drop }, false);
    return;
  }
  // After a reload, the address still says where the user was in the files that they open again.
  const state = location.hash ? stateOf(location.hash) : firstState(session);
  shown = liveViewer(engine, session, { ...state, drop });
  void showViewer(
    shown,
    button("chip", () => screen.element.show(), "Open…"),
  );
}

const screen: StartScreen = new StartScreen(open);
document.documentElement.dataset.theme = prefersDark() ? "dark" : "light";
document.body.append(screen.element, engine.progress.element, toast);
const report = packedJson<Report>("report");
if (report) screen.openReport(report);
