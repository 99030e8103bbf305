// Runs the engine off the page's thread. Emscripten's loader comes before this in the worker's script.

import { type Opening, type Reply, type Request, Status } from "./messages";

interface Engine {
  FS: {
    filesystems: { WORKERFS: unknown };
    mkdir(path: string): void;
    mount(type: unknown, options: object, path: string): void;
    chdir(path: string): void;
  };
  HEAPU8: Uint8Array;
  _malloc(size: number): number;
  _free(address: number): void;
  _irscope_open(words: number, size: number, isSaved: boolean): void;
  _irscope_answer(words: number, size: number): void;
  _irscope_work(): number;
}

declare function loadEngine(settings: object): Promise<Engine>;

const tell = (reply: Reply, transfer: Transferable[] = []): void => postMessage(reply, { transfer });
let loading: Promise<Engine>;
let workTimer = 0;

function load(module: WebAssembly.Module): Promise<Engine> {
  return new Promise((resolve, reject) =>
    loadEngine({
      instantiateWasm: (imports: WebAssembly.Imports, done: (instance: WebAssembly.Instance) => void) => {
        WebAssembly.instantiate(module, imports).then(done, reject);
      },
      onReply: (status: number, bytes: Uint8Array<ArrayBuffer>) => tell({ status, bytes }, [bytes.buffer]),
      onRead: (read: number, total: number) => tell({ read, total }),
    }).then(resolve, reject),
  );
}

function withPairs(
  engine: Engine,
  pairs: [string, string][],
  call: (words: number, size: number) => void,
): void {
  const bytes = new TextEncoder().encode(
    pairs
      .flat()
      .map((word) => `${word.replaceAll("\0", "")}\0`)
      .join(""),
  );
  const address = engine._malloc(bytes.length) >>> 0;
  if (address === 0) throw new Error("out of memory");
  engine.HEAPU8.set(bytes, address);
  call(address, bytes.length);
  engine._free(address);
}

/** The files stay on disk: the engine reads the parts that it needs. */
function open(engine: Engine, { files, options, isSaved = false }: Opening): void {
  engine.FS.mkdir("/files");
  engine.FS.mount(engine.FS.filesystems.WORKERFS, { blobs: files }, "/files");
  engine.FS.chdir("/files");
  withPairs(engine, options, (words, size) => engine._irscope_open(words, size, isSaved));
}

async function guarded(work: (engine: Engine) => void): Promise<void> {
  try {
    work(await loading);
  } catch (error) {
    const text = error instanceof Error ? `${error.name}: ${error.message}` : String(error);
    tell({ status: Status.crashed, bytes: new TextEncoder().encode(text) });
  }
}

/** Compares stages between requests, in slices, since there is no other thread to do that. */
function workWhenIdle(): void {
  clearTimeout(workTimer);
  workTimer = setTimeout(() => guarded((engine) => engine._irscope_work() && workWhenIdle()), 20);
}

self.onmessage = ({ data }: MessageEvent<Request>) => {
  if ("module" in data) {
    loading = load(data.module);
    return;
  }
  void guarded((engine) => {
    if ("opening" in data) open(engine, data.opening);
    else withPairs(engine, data.parameters, engine._irscope_answer);
    workWhenIdle();
  });
};
