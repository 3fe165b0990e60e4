// One run of a script: its clock, and what it asks of its worker. It knows nothing of the DOM.

import type { Label, Length, Look, Opened, Outcome, Problem, Step, Value, View } from "../worker/protocol.ts";
import { Clock } from "./clock.ts";
import { AnimError, type Engine } from "./engine.ts";
import { Speaker } from "./speaker.ts";

/** What a playback needs of its element. */
export interface Screen {
  view(): View;
  isSeen(): boolean;
  loops(): boolean;
  isMuted(): boolean;
  show(picture: ImageBitmap): void;
  /** Its time, its mode or its look may have changed. */
  update(): void;
  print(text: string): void;
  report(problems: Problem[]): void;
  clearError(): void;
  passLabel(label: Label): void;
  end(): void;
}

/** A scene is `waiting` until something starts it, which a press, a key or a call does too. */
export type Mode = "waiting" | "playing" | "paused";

export class Playback {
  readonly labels: Label[];
  length: Length;
  look: Look;
  mode: Mode = "waiting";
  hasEnded = false;
  /** The mode that an error has paused. */
  #modeBeforeError: Mode | null = null;
  /** Another value may put that right. */
  #isUndrawable = false;
  #isAtEnd = false;
  /** With nothing left to play by itself, it needs no start to answer input and `set`. */
  #onlyAnswers = false;
  readonly #clock = new Clock();
  readonly #speaker: Speaker;
  /** Input that waits for the next request, each after a seek to its time. */
  #steps: Step[] = [];
  /** The labels up to here have been passed. */
  #passed: number;
  /** Rises with each jump, which makes the answers that are on their way outdated. */
  #jumps = 0;
  /** Seeks that come while one is drawn share the next request. */
  #lastSeek: Promise<unknown> = Promise.resolve();
  #nextSeek: Promise<unknown> | null = null;
  #drawnAt: number;
  #isStale = false;
  #isDrawing = false;
  #hasMissedFrame = false;
  #awaitsFrame = false;
  #isClosed = false;

  constructor(
    readonly engine: Engine,
    { labels, length, outcome }: Opened,
    private readonly screen: Screen,
  ) {
    this.labels = labels;
    this.length = length;
    this.look = outcome.look as Look;
    this.#speaker = new Speaker(engine.sounds);
    this.#drawnAt = outcome.time;
    this.#passed = justBefore(outcome.time);
    this.#clock.jumpTo(outcome.time);
  }

  /** In a scene that repeats, the time within its first period. */
  get time(): number {
    const now = this.#clock.now();
    const { end, period } = this.length;
    if (end === null || now <= end) return now;
    if (period) return end - period + ((now - end) % period);
    return this.hasEnded || this.#isLooping ? end : now;
  }

  get isPaused(): boolean {
    return this.mode !== "playing" || this.hasEnded;
  }

  /** The mode that the next version of the script goes on in. */
  get intendedMode(): Mode {
    return this.#modeBeforeError ?? this.mode;
  }

  /** Shows what opening the script gave. */
  begin(outcome: Outcome, mode: Mode): void {
    this.mode = mode;
    this.#accept(outcome);
  }

  close(): void {
    this.#isClosed = true;
    this.#speaker.silence();
  }

  play(): void {
    if ((this.hasEnded || this.#isAtEnd) && this.length.end) this.#jumpTo(0);
    this.setMode("playing");
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.#modeBeforeError = null;
    this.refresh();
  }

  /** Resolves when that moment, or one that was asked for since, is on the screen. */
  async seek(time: number): Promise<void> {
    if (this.hasEnded && this.mode === "playing") this.mode = "waiting";
    this.#jumpTo(time);
    await (this.#nextSeek ??= this.#lastSeek.then(() => {
      this.#nextSeek = null;
      const drawn = this.#request([], this.screen.view());
      this.#lastSeek = drawn.catch(() => {});
      return drawn;
    }));
  }

  /** As `seek`, but skips moments that are asked for faster than they can be drawn. */
  scrub(time: number): void {
    this.#jumpTo(time);
    this.refresh();
  }

  input(step: Step): void {
    if (!this.look.takesInput) return;
    if (this.mode === "waiting" && (step.kind === "press" || step.kind === "key")) this.mode = "playing";
    if (step.kind === "move" && this.#steps.at(-1)?.kind === "move") this.#steps.splice(-2);
    this.#steps.push({ kind: "seek", time: this.#now() }, step);
    this.refresh();
  }

  /** Its own errors go to the caller, and leave the scene as it was. */
  async ask(step: Step): Promise<Value> {
    if (this.mode === "waiting" && step.kind === "call") this.mode = "playing";
    const hadFailed = this.#isUndrawable;
    const outcome = await this.#request([step], step.kind === "get" ? null : this.screen.view());
    if (outcome.errors.length > 0 && outcome.failedStep !== "draw") throw new AnimError(outcome.errors);
    if (hadFailed && step.kind === "set" && outcome.errors.length === 0) {
      this.screen.clearError();
      this.setMode(this.intendedMode);
    }
    return outcome.result;
  }

  /** Has the picture drawn again. */
  refresh(): void {
    this.#isStale = true;
    this.#settle();
  }

  get #isMoving(): boolean {
    return this.mode === "playing" || (this.mode === "waiting" && this.#onlyAnswers);
  }

  get #isLooping(): boolean {
    return this.screen.loops() && Boolean(this.length.end) && !this.length.period;
  }

  /** The Stage's `duration` ends a film, but not a scene that takes input. */
  get #limit(): number {
    const isBounded = this.#isLooping || (this.length.isStated && !this.look.takesInput);
    return isBounded ? (this.length.end ?? Infinity) : Infinity;
  }

  #now(): number {
    return Math.min(this.#clock.now(), this.#limit);
  }

  #jumpTo(time: number): void {
    this.#clock.jumpTo(Math.min(Math.max(0, time), this.#limit));
    this.#passed = justBefore(this.#clock.now());
    this.#jumps++;
    this.#steps = [];
    this.#isStale = true;
    this.hasEnded = this.#isAtEnd = this.#onlyAnswers = false;
    this.#speaker.silence();
  }

  /** Runs or holds the clock, and asks for a frame if there is anything new to see. */
  #settle(): void {
    if (this.#isClosed) return;
    const isOver = this.hasEnded && (this.look.isStill || this.#drawnAt >= this.#limit);
    const isLive = this.#isMoving && this.screen.isSeen() && !this.engine.hasStopped;
    // A handler may ask what time it is.
    this.#clock.setRunning(isLive && (!isOver || this.look.takesInput));
    if (!this.#clock.isRunning || this.screen.isMuted()) this.#speaker.silence();
    const hasNews = (isLive && !isOver) || (this.#isStale && this.screen.isSeen());
    if (hasNews && !this.#awaitsFrame) {
      this.#awaitsFrame = true;
      requestAnimationFrame(() => {
        this.#awaitsFrame = false;
        void this.#drawFrame();
      });
    }
    this.screen.update();
  }

  async #drawFrame(): Promise<void> {
    this.#hasMissedFrame = this.#isDrawing;
    if (this.#isDrawing || this.#isClosed || this.engine.hasStopped) return;
    if (this.#isLooping && this.#clock.isRunning && this.#drawnAt >= this.#limit && this.#now() >= this.#limit) {
      this.#jumpTo(0);
    }
    if (!this.#isStale && this.#now() === this.#drawnAt) return this.#settle();
    this.#isDrawing = true;
    const drawn = this.#request([], this.screen.view());
    this.#settle();
    // It has been reported.
    await drawn.catch(() => {});
    this.#isDrawing = false;
    // Waiting for the screen's next frame would halve the rate of a scene that is a little too slow.
    if (this.#hasMissedFrame) void this.#drawFrame();
  }

  async #request(steps: Step[], view: View | null): Promise<Outcome> {
    const all: Step[] = [...this.#steps.splice(0), { kind: "seek", time: this.#now() }, ...steps];
    const jumps = this.#jumps;
    const hadStopped = this.engine.hasStopped;
    this.#isStale &&= view === null;
    try {
      const outcome = await this.engine.request("perform", all, view);
      if (!this.#isClosed) this.#accept(outcome, jumps === this.#jumps);
      return outcome;
    } catch (error) {
      if (error instanceof AnimError && !hadStopped && !this.#isClosed) this.#fail(error.problems);
      throw error;
    }
  }

  #accept({ time, look, picture, printed, warnings, handlerErrors, errors, failedStep }: Outcome, isCurrent = true): void {
    if (picture) this.screen.show(picture);
    this.look = look ?? this.look;
    if (look || failedStep === "draw") this.#isUndrawable = !look;
    this.#clock.fps = this.look.fps;
    if (printed) this.screen.print(printed);
    this.screen.report([...warnings, ...handlerErrors]);
    if (failedStep === "seek" || failedStep === "draw") {
      this.#clock.setRunning(false);
      if (isCurrent) this.#clock.jumpTo(time);
      this.#fail(errors);
    } else if (failedStep) {
      this.#isStale = true;
    }
    if (isCurrent && look) this.#arriveAt(time);
    this.#settle();
  }

  #arriveAt(time: number): void {
    // The engine rounds to its own unit of time.
    const asked = this.#now();
    this.#drawnAt = Math.abs(time - asked) < ROUNDING ? asked : time;
    const { end, period, isStated } = this.length;
    this.#isAtEnd = time >= (end ?? 0) - ROUNDING && !period && (isStated || this.look.isStill);
    this.#onlyAnswers ||= (this.#isAtEnd && this.look.isStill && !this.#isLooping) || (end === 0 && !this.look.readsTime);
    if (this.#clock.isRunning && !this.screen.isMuted()) this.#speaker.play(this.look.voices, this.#clock.exactly());
    if (!this.#isMoving) return;
    const wasStarted = this.mode === "playing";
    const passed = wasStarted ? this.#passed : time;
    const jumps = this.#jumps;
    this.#passed = time;
    for (const label of labelsBetween(this.labels, this.length, passed, time)) {
      // A listener may seek.
      if (jumps === this.#jumps) this.screen.passLabel(label);
    }
    if (this.#isAtEnd && jumps === this.#jumps && !this.hasEnded && !this.#isLooping) {
      this.hasEnded = true;
      if (wasStarted) this.screen.end();
    }
  }

  #fail(errors: Problem[]): void {
    this.#modeBeforeError ??= this.mode;
    this.mode = "paused";
    this.#isStale = false;
    this.#hasMissedFrame = false;
    this.screen.report(errors);
    this.#settle();
  }
}

const ROUNDING = 1e-8;

function justBefore(time: number): number {
  return time - ROUNDING;
}

/** After `from`, and up to `to`. In a scene that repeats, so do they. */
function labelsBetween(labels: Label[], { end, period }: Length, from: number, to: number): Label[] {
  const latest = ({ time }: Label) => {
    const repeats = period && end && time >= end - period && to > time;
    return repeats ? time + Math.floor((to - time) / period) * period : time;
  };
  return labels.filter((label) => latest(label) > from && latest(label) <= to).sort((a, b) => latest(a) - latest(b));
}
