import { plainError } from "../worker/protocol.ts";
import type { FromWorker, Methods, Problem, ToWorker } from "../worker/protocol.ts";
import { decodeSound } from "./speaker.ts";

/** What a script, or a request to one, has failed with. Its `message` is the first problem's. */
export class AnimError extends Error {
  override readonly name = "AnimError";

  constructor(
    readonly problems: Problem[],
    /** @internal What the script printed before it failed. */
    readonly printed = "",
  ) {
    super(problems[0]?.message);
  }
}

/** A request whose worker was stopped, since nobody needs its answer any more. */
export function abandoned(): DOMException {
  return new DOMException("the script was replaced or removed", "AbortError");
}

/** All the workers of a page share its machine code. */
let compiled: Promise<WebAssembly.Module> | null = null;

async function compile(): Promise<WebAssembly.Module> {
  const url = new URL("./engine.wasm", import.meta.url);
  try {
    const reply = await fetch(url);
    if (!reply.ok) throw new Error(`the server answers ${reply.status}`);
    return await WebAssembly.compile(await reply.arrayBuffer());
  } catch (error) {
    compiled = null;
    const help = "all of the player's files must be served, to a browser that has WebAssembly with SIMD";
    throw new AnimError([plainError(`cannot load ${url.href}: ${(error as Error).message}`, help)]);
  }
}

let importer: string | null = null;

function startWorker(): Worker {
  if (new URL(import.meta.url).origin === location.origin) {
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  }
  // A worker must be of the page's own origin, but may import from any.
  const address = JSON.stringify(import.meta.url.replace(/[^/]*$/, "worker.js"));
  importer ??= URL.createObjectURL(new Blob([`import ${address}`], { type: "text/javascript" }));
  return new Worker(importer, { type: "module" });
}

/** One worker. It answers requests in order. */
export class Engine {
  /** By their paths below the script's folder. */
  readonly sounds = new Map<string, AudioBuffer>();
  onProgress: (share: number) => void = () => {};
  readonly #worker = startWorker();
  readonly #started: Promise<void>;
  readonly #waiting: { resolve: (value: never) => void; reject: (error: unknown) => void }[] = [];
  #stoppedBy: unknown = null;

  constructor() {
    this.#worker.onmessage = ({ data }: MessageEvent<FromWorker>) => void this.#receive(data);
    this.#worker.onerror = () => {
      const help = "all of the player's files must be served, and the page must allow workers";
      this.stop(new AnimError([plainError("cannot start the player's worker", help)]));
    };
    this.#started = (compiled ??= compile()).then(
      (module) => this.#send({ kind: "engine", module }),
      (error) => this.stop(error),
    );
  }

  get isBusy(): boolean {
    return this.#waiting.length > 0;
  }

  get hasStopped(): boolean {
    return this.#stoppedBy !== null;
  }

  async request<M extends keyof Methods>(method: M, ...values: Parameters<Methods[M]>): Promise<ReturnType<Methods[M]>> {
    if (this.hasStopped) throw this.#stoppedBy;
    // Now, since the caller may change them, and so that what cannot be sent fails here.
    const message = structuredClone<ToWorker>({ kind: "request", method, values });
    void this.#started.then(() => this.#send(message));
    return new Promise((resolve, reject) => this.#waiting.push({ resolve, reject }));
  }

  /** At once, whatever it is doing. */
  stop(reason: unknown = abandoned()): void {
    this.#stoppedBy ??= reason;
    this.#worker.terminate();
    this.#waiting.splice(0).forEach(({ reject }) => reject(reason));
  }

  #send(message: ToWorker): void {
    this.#worker.postMessage(message);
  }

  async #receive(message: FromWorker): Promise<void> {
    switch (message.kind) {
      case "answer":
        return this.#waiting.shift()?.resolve(message.value as never);
      case "failure": {
        const error = new AnimError(message.errors, message.printed);
        return message.isFatal ? this.stop(error) : this.#waiting.shift()?.reject(error);
      }
      case "progress":
        return this.onProgress(message.share);
      case "decode": {
        const seconds = message.sounds.map(async ({ path, bytes }) => {
          const sound = await decodeSound(bytes);
          if (sound) this.sounds.set(path, sound);
          return sound?.duration ?? null;
        });
        return this.#send({ kind: "decoded", seconds: await Promise.all(seconds) });
      }
    }
  }
}

/** `engine` if it can begin something new at once, and else a fresh one. */
export function idleEngine(engine: Engine | null): Engine {
  if (engine && !engine.isBusy && !engine.hasStopped) return engine;
  engine?.stop();
  return new Engine();
}
