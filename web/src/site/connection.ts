// One worker, and the requests that wait for it.

import { BadRequest } from "../source";
import { type Reply, type Request, Status } from "./messages";
import { packedFile } from "./packed";

export const INSTALL_LINE = "pip install ./irscope-*_$(uname -m).whl";
const TOO_LARGE = `That is more than a browser can hold. Install irscope, which has no such limit: ${INSTALL_LINE}`;

const program = Promise.all([
  packedFile("worker")
    .text()
    .then((text) => URL.createObjectURL(new Blob([text], { type: "text/javascript" }))),
  packedFile("engine")
    .arrayBuffer()
    .then((bytes) => WebAssembly.compile(bytes)),
]);

function errorOf(status: number, message: string): Error {
  if (status === Status.refused) return new BadRequest(message);
  // The second is what browsers say when an array or the stack cannot grow.
  if (message.endsWith("out of memory") || /^(RangeError|InternalError)/.test(message))
    return new Error(
      message.includes(": out of memory") ? message.replace("out of memory", TOO_LARGE) : TOO_LARGE,
    );
  if (/^(NotReadableError|NotFoundError)/.test(message))
    return new Error("A file has changed since it was opened. Open it again.");
  return new Error(status === Status.crashed ? `irscope stopped: ${message}` : message);
}

interface Waiting {
  resolve(bytes: Uint8Array<ArrayBuffer>): void;
  reject(error: Error): void;
}

export class Connection {
  /** Why it takes no more requests. */
  ending?: Error;
  onRead = (_read: number, _total: number): void => {};
  private readonly waiting: Waiting[] = [];
  private readonly worker = program.then(([address, module]) => {
    const worker = new Worker(address);
    worker.onmessage = ({ data }: MessageEvent<Reply>) => this.receive(data);
    worker.onerror = (event) => this.end(errorOf(Status.crashed, event.message));
    worker.postMessage({ module } satisfies Request);
    return worker;
  });

  send(request: Request): Promise<Uint8Array<ArrayBuffer>> {
    if (this.ending) return Promise.reject(this.ending);
    return new Promise((resolve, reject) => {
      this.waiting.push({ resolve, reject });
      this.worker.then((worker) => worker.postMessage(request), reject);
    });
  }

  /** Stops the worker in the middle of whatever it does, and frees its memory. */
  end(reason: Error): void {
    this.ending ??= reason;
    this.worker.then(
      (worker) => worker.terminate(),
      () => {},
    );
    for (const { reject } of this.waiting.splice(0)) reject(reason);
  }

  private receive(reply: Reply): void {
    if ("read" in reply) {
      this.onRead(reply.read, reply.total);
    } else if (reply.status === Status.done) {
      this.waiting.shift()?.resolve(reply.bytes);
    } else {
      const error = errorOf(reply.status, new TextDecoder().decode(reply.bytes));
      if (reply.status === Status.crashed) this.end(error);
      else this.waiting.shift()?.reject(error);
    }
  }
}
