// What a page and its worker say to each other. Times are in seconds.

/** A Time is in seconds, a Color is `"#rrggbb"` or `"#rrggbbaa"`, and a Point is `{ x, y }`. */
export type Value = null | boolean | number | string | Value[] | { [field: string]: Value };

/** A `Value`, as loosely as an interface or a read-only array needs. */
export type GivenValue = null | boolean | number | string | object;

/** An error or a warning. */
export interface Problem {
  severity: "error" | "warning";
  message: string;
  /** With the source line and the help, as the `anim` command shows it. */
  report: string;
  /** The line and the column count from 1. */
  place: { file: string; line: number; column: number } | null;
}

/** A scene, or a key frame that has a name. */
export interface Label {
  name: string;
  time: number;
}

export interface Script {
  /** The files that it names are below this address's folder. */
  url: string;
  /** With none, it is fetched from `url`. */
  text: string | null;
  seed?: bigint;
}

export interface Length {
  /** Null if it neither rests nor repeats. */
  end: number | null;
  /** Of a scene that repeats for ever. The first period is over at `end`. */
  period: number | null;
  /** Whether `end` is the Stage's `duration`. */
  isStated: boolean;
  /** Whether more triggers might have found an end. */
  isCutShort: boolean;
}

export interface Size {
  width: number;
  height: number;
}

export interface Point {
  x: number;
  y: number;
}

/** One play of a sound. `zero` is when its file's start would sound. */
export interface Voice {
  path: string;
  start: number;
  end: number;
  zero: number;
  rate: number;
  volume: number;
  fadesOut: boolean;
}

export interface Look {
  stage: Size | null;
  title: string;
  fps: number;
  /** Whether nothing will change without more input. */
  isStill: boolean;
  /** Whether the picture depends on `now`. */
  readsTime: boolean;
  takesInput: boolean;
  takesDrags: boolean;
  takesKeys: boolean;
  isOverControl: boolean;
  voices: Voice[];
}

export type Step =
  | { kind: "seek"; time: number }
  | { kind: "move" | "press" | "release"; at: Point; button: number }
  | { kind: "key"; key: string }
  | { kind: "get"; expression: string }
  | { kind: "set"; target: string; value: GivenValue }
  | { kind: "call"; name: string; values: GivenValue[] };

/** The pixels that a picture may take, and where the pointer is on the Stage. */
export interface View {
  room: Size;
  pointer: Point | null;
}

export interface Outcome {
  time: number;
  printed: string;
  warnings: Problem[];
  /** A handler that fails has changed nothing, and the scene goes on. */
  handlerErrors: Problem[];
  /** Of any other step that failed, after which no other is taken, or of drawing. */
  errors: Problem[];
  failedStep: Step["kind"] | "draw" | null;
  /** Of the last step. */
  result: Value;
  look: Look | null;
  /** Null if it is as it was. */
  picture: ImageBitmap | null;
}

export interface Opened {
  labels: Label[];
  length: Length;
  outcome: Outcome;
}

export interface Range {
  from: number;
  to: number;
}

export interface Highlight extends Range {
  role: string;
}

export interface Finding extends Range {
  severity: Problem["severity"];
  message: string;
  /** Text that is likely to be right in its place. */
  fix: string | null;
}

export interface Completions {
  from: number;
  offers: { label: string; insert: string; kind: string; detail: string; doc: string }[];
}

export interface Exported {
  bytes: Uint8Array<ArrayBuffer>;
  warnings: Problem[];
}

export interface Methods {
  /** Runs a script in place of the last, and draws it at `time`. */
  open(script: Script, time: number, view: View): Opened;
  /** With no view, nothing is drawn. */
  perform(steps: Step[], view: View | null): Outcome;
  measure(script: Script): Length;
  highlight(script: Script): Highlight[];
  check(script: Script): Finding[];
  complete(script: Script, offset: number): Completions;
  /** `format` is a file's extension. With no `to`, it is the whole scene. It must follow `measure`, which decodes the sounds. */
  exportAs(script: Script, format: string, to: number | null): Exported;
}

export type ToWorker =
  | { kind: "engine"; module: WebAssembly.Module }
  | { kind: "request"; method: keyof Methods; values: unknown[] }
  | { kind: "decoded"; seconds: (number | null)[] };

/** Each request gets one `answer` or one `failure`, in order. */
export type FromWorker =
  | { kind: "answer"; value: unknown }
  | { kind: "failure"; errors: Problem[]; printed: string; isFatal: boolean }
  | { kind: "decode"; sounds: { path: string; bytes: ArrayBuffer }[] }
  | { kind: "progress"; share: number };

/** For what goes wrong outside any script's line. */
export function plainError(message: string, help?: string): Problem {
  const report = `error: ${message}${help ? `\n  help: ${help}` : ""}`;
  return { severity: "error", message, report, place: null };
}
