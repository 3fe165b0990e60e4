// The worker that runs the engine, so that no script can hold up the page.

import * as engine from "anim:engine";

import { Folder } from "./folder.ts";
import { fileBytes, host } from "./host.ts";
import { attachParts, PartError } from "./parts.ts";
import { plainError } from "./protocol.ts";
import type { FromWorker, Length, Look, Methods, Outcome, Problem, Script, Size, Step, ToWorker, View } from "./protocol.ts";

/** To find a scene's length before its first picture, and at leisure. */
const FEW_TRIGGERS = 200;
const MANY_TRIGGERS = 100_000;
const INPUT: Step["kind"][] = ["move", "press", "release", "key"];

type Drawing = Look & { pixels: (Size & { rgba: Uint8Array<ArrayBuffer> }) | null };
type Answers = { [M in keyof Methods]: (...values: Parameters<Methods[M]>) => Promise<ReturnType<Methods[M]>> };

let run: engine.Run;
/** What the page has not been told yet. */
let printed = "";
let onDecoded: (seconds: (number | null)[]) => void;
let queue: Promise<unknown> = Promise.resolve();

const methods: Answers = {
  async open(script, time, view) {
    enter(script, true);
    await start(script);
    const length = await withSounds(() => run.length(FEW_TRIGGERS) as Length);
    const last = length.isStated ? (length.end ?? time) : time;
    const outcome = await methods.perform([{ kind: "seek", time: Math.min(time, last) }], view);
    if (outcome.errors.length === 0) return { labels: run.labels(), length, outcome };
    printed = outcome.printed;
    throw outcome.errors;
  },

  async perform(steps, view) {
    run.mark();
    const { drawing, ...outcome } = await withSounds(() => attempt(steps, view), () => run.undo());
    if (engine.isOutOfMemory() && outcome.errors.length + outcome.handlerErrors.length > 0) throw [...outcome.handlerErrors, ...outcome.errors];
    const { pixels, ...look } = drawing ?? { pixels: null };
    const image = pixels && new ImageData(new Uint8ClampedArray(pixels.rgba.buffer), pixels.width, pixels.height);
    return {
      ...outcome,
      time: run.time(),
      printed: takePrinted(),
      warnings: run.takeWarnings(),
      look: drawing && (look as Look),
      picture: image && (await createImageBitmap(image)),
    };
  },

  async measure(script) {
    enter(script);
    await start(script);
    return withSounds(() => run.length(MANY_TRIGGERS));
  },

  async highlight(script) {
    return engine.highlight(enter(script), script.text ?? "");
  },

  check: (script) => withSounds(() => engine.check(enter(script), script.text ?? "")),

  async complete(script, offset) {
    return engine.complete(enter(script), script.text ?? "", offset);
  },

  async exportAs(script, format, to) {
    const tell = (share: number) => send({ kind: "progress", share });
    return withSounds(() => engine.exportAs(enter(script), script.text ?? "", format, to, tell));
  },
};

function takePrinted(): string {
  const all = printed + engine.takePrinted();
  printed = "";
  return all;
}

/** Gives the script's name. */
function enter(script: Script, fetchesAgain = false): string {
  if (fetchesAgain || host.folder.url !== script.url) {
    host.folder = new Folder(script.url);
    host.sounds.clear();
  }
  return host.folder.scriptName;
}

async function start(script: Script): Promise<void> {
  await withSounds(() => {
    const fresh = new engine.Run(host.folder.scriptName, script.text, script.seed ?? 0n);
    run?.free();
    run = fresh;
  });
}

function attempt(steps: Step[], view: View | null) {
  let result: Outcome["result"] = null;
  let failedStep: Outcome["failedStep"] = null;
  const handlerErrors: Problem[] = [];
  try {
    for (const step of steps) {
      failedStep = step.kind;
      try {
        result = take(step) ?? null;
      } catch (error) {
        if (!INPUT.includes(step.kind)) throw error;
        handlerErrors.push(...problemsIn(error));
      }
    }
    failedStep = "draw";
    const { x, y } = view?.pointer ?? { x: NaN, y: NaN };
    const drawing = view && (run.draw(view.room.width, view.room.height, x, y) as Drawing);
    return { result, drawing, handlerErrors, errors: [], failedStep: null };
  } catch (error) {
    return { result, drawing: null, handlerErrors, errors: problemsIn(error), failedStep };
  }
}

function problemsIn(error: unknown): Problem[] {
  if (Array.isArray(error)) return error;
  throw error;
}

function take(step: Step) {
  switch (step.kind) {
    case "seek":
      return run.seek(step.time);
    case "key":
      return run.key(step.key);
    case "get":
      return run.get(step.expression);
    case "set":
      return run.set(step.target, step.value);
    case "call":
      return run.call(step.name, step.values);
    default:
      return run.pointer(step.kind, step.at.x, step.at.y, step.button);
  }
}

/** Only a page can decode a sound. So work that has guessed at one is done again, once its length is known. */
async function withSounds<T>(work: () => T, undo?: () => void): Promise<T> {
  printed += engine.takePrinted();
  for (;;) {
    try {
      const result = work();
      if (host.guessedSounds.size === 0) return result;
    } catch (error) {
      if (host.guessedSounds.size === 0 || !Array.isArray(error)) throw error;
    }
    const paths = [...host.guessedSounds];
    host.guessedSounds.clear();
    send({ kind: "decode", sounds: paths.map((path) => ({ path, bytes: fileBytes(path).buffer })) });
    const seconds = await new Promise<(number | null)[]>((resolve) => (onDecoded = resolve));
    paths.forEach((path, index) => host.sounds.set(path, seconds[index] ?? null));
    engine.takePrinted();
    undo?.();
  }
}

/** The engine throws a list of problems. Anything else has stopped it halfway, and it is of no more use. */
function failure(error: unknown): FromWorker {
  if (Array.isArray(error)) return { kind: "failure", errors: error, printed: takePrinted(), isFatal: engine.isOutOfMemory() };
  return { kind: "failure", errors: [crash(error)], printed: "", isFatal: true };
}

function crash(error: unknown): Problem {
  if (error instanceof PartError) {
    return plainError(`cannot load ${error.message}`, "all of the player's files must be served, side by side");
  }
  if (/stack size|recursion/i.test(String(error))) {
    return plainError("this script nests more deeply than a browser allows", "the `anim` command allows more");
  }
  if (error instanceof WebAssembly.RuntimeError && !host.panic) {
    return plainError("this script needs more memory than a web page has", "look for something that grows without end");
  }
  return plainError(`anim has failed: ${host.panic || String(error)}`, "this is a fault of anim's, and not of the script");
}

function send(message: FromWorker, transfer: Transferable[] = []): void {
  postMessage(message, transfer);
}

async function answer(method: keyof Methods, values: unknown[]): Promise<void> {
  try {
    const value = await (methods[method] as (...values: unknown[]) => Promise<unknown>)(...values);
    const { picture } = (value as { outcome?: Outcome }).outcome ?? (value as Partial<Outcome>);
    send({ kind: "answer", value }, picture ? [picture] : []);
  } catch (error) {
    send(failure(error));
  }
}

onmessage = ({ data: message }: MessageEvent<ToWorker>) => {
  switch (message.kind) {
    case "engine":
      return attachParts(engine.initSync({ module: message.module }));
    case "decoded":
      return onDecoded(message.seconds);
    case "request":
      queue = queue.then(() => answer(message.method, message.values));
  }
};
