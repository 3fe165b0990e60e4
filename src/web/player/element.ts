import { plainError } from "../worker/protocol.ts";
import type { GivenValue, Label, Problem, Script, Step, Value } from "../worker/protocol.ts";
import { Bar } from "./bar.ts";
import { make } from "./dom.ts";
import { abandoned, AnimError, Engine, idleEngine } from "./engine.ts";
import { InputListener } from "./input.ts";
import { Picture } from "./picture.ts";
import { Playback, type Mode, type Screen } from "./playback.ts";
import style from "./style.css";

/** Unless a listener calls `preventDefault`, `print`, `warning` and `error` also go to the console, and an error is shown. */
export interface AnimPlayerEvents extends Omit<HTMLElementEventMap, "error" | "load" | "ended"> {
  /** A script has run, and takes the place of the last. Its printing and its warnings follow. */
  load: CustomEvent<null>;
  /** Playing has reached a label. */
  label: CustomEvent<Label>;
  print: CustomEvent<string>;
  warning: CustomEvent<Problem>;
  error: CustomEvent<Problem>;
  ended: CustomEvent<null>;
}

type Listener<Type extends keyof AnimPlayerEvents> = (event: AnimPlayerEvents[Type]) => void;

/** A server that renders pages may import this too. */
const Base = (globalThis.HTMLElement ?? Object) as new () => Omit<HTMLElement, "addEventListener" | "removeEventListener"> & {
  addEventListener<Type extends keyof AnimPlayerEvents>(type: Type, listener: Listener<Type>, options?: boolean | AddEventListenerOptions): void;
  removeEventListener<Type extends keyof AnimPlayerEvents>(type: Type, listener: Listener<Type>, options?: boolean | EventListenerOptions): void;
} & HTMLElement;

/** `<anim-player src="toggle.anim">`. Times are in seconds. Each method waits for the script to load. */
export class AnimPlayer extends Base {
  static readonly observedAttributes = ["src", "seed", "loop", "muted", "controls"];

  readonly #picture = new Picture(() => this.#playback?.refresh());
  readonly #error = make("pre", { class: "error", part: "error", role: "alert", hidden: "" });
  readonly #reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");
  readonly #input = new InputListener(this.#picture.canvas, () => this.#playback?.look, (step) => this.#playback?.input(step));
  readonly #bar = new Bar({
    playOrPause: () => void (this.paused ? this.play() : this.pause()).catch(() => {}),
    muteOrUnmute: () => (this.muted = !this.muted),
    playback: () => this.#playback,
  });
  #source: string | null = null;
  #playback: Playback | null = null;
  /** The address of the script that is shown. */
  #url: string | null = null;
  /** Opens the next script, so that the last good one stays whatever that does. */
  #opener: Engine | null = null;
  #measurer: Engine | null = null;
  #loading: Promise<Playback> | null = null;
  #isLoadDue = false;
  /** Whether somebody has asked for motion, which `autoplay` does not count as. */
  #wasPlayed = false;

  constructor() {
    super();
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(style);
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet, this.#picture.sizing];
    root.append(make("div", { class: "screen" }, this.#picture.canvas, this.#error), this.#bar.element);
    this.#bar.update(null, false);
  }

  /** The script's address. The files that it names are fetched from below its folder. */
  get src(): string {
    return this.getAttribute("src") ?? "";
  }
  set src(address: string) {
    this.setAttribute("src", address);
  }

  /** A script's text, to play in place of the file at `src`. A new one goes on from the same time. */
  get source(): string | null {
    return this.#source;
  }
  set source(text: string | null) {
    this.#source = text;
    this.#loadSoon();
  }

  /** A whole number, which chooses the series that `random` and `noise` give. */
  get seed(): number {
    return Number(this.getAttribute("seed"));
  }
  set seed(seed: number) {
    this.setAttribute("seed", String(seed));
  }

  get autoplay(): boolean {
    return this.hasAttribute("autoplay");
  }
  set autoplay(isOn: boolean) {
    this.toggleAttribute("autoplay", Boolean(isOn));
  }

  get loop(): boolean {
    return this.hasAttribute("loop");
  }
  set loop(isOn: boolean) {
    this.toggleAttribute("loop", Boolean(isOn));
  }

  get controls(): boolean {
    return this.hasAttribute("controls");
  }
  set controls(isOn: boolean) {
    this.toggleAttribute("controls", Boolean(isOn));
  }

  get muted(): boolean {
    return this.hasAttribute("muted");
  }
  set muted(isOn: boolean) {
    this.toggleAttribute("muted", Boolean(isOn));
  }

  /** Resolves when the script has loaded, and rejects with an `AnimError` if it cannot. */
  get ready(): Promise<void> {
    return this.#loaded().then(async () => void (await this.#loading));
  }

  get currentTime(): number {
    return this.#playback?.time ?? 0;
  }

  /** Of a scene that repeats, until its first period is over. `Infinity` if it is endless, and `NaN` before it has loaded. */
  get duration(): number {
    return this.#playback ? (this.#playback.length.end ?? Infinity) : NaN;
  }

  get paused(): boolean {
    return this.#playback?.isPaused ?? true;
  }

  get labels(): Label[] {
    return structuredClone(this.#playback?.labels ?? []);
  }

  /** From the start, if it has ended. */
  async play(): Promise<void> {
    const playback = await this.#revived();
    this.#wasPlayed = true;
    this.#error.hidden = true;
    playback.play();
  }

  async pause(): Promise<void> {
    (await this.#loaded()).setMode("paused");
  }

  /** To a time or a label. Resolves when that moment is shown. */
  async seek(to: number | string): Promise<void> {
    const playback = await this.#revived();
    const time = typeof to === "string" ? playback.labels.find(({ name }) => name === to)?.time : to;
    if (time === undefined || !Number.isFinite(time)) {
      const names = playback.labels.map(({ name }) => `\`${name}\``).join(", ");
      throw new AnimError([plainError(`\`${to}\` is neither a number of seconds nor a label`, names && `the labels are ${names}`)]);
    }
    this.#error.hidden = true;
    await playback.seek(time);
  }

  /** The value that an expression over the script's top-level names has now, such as `"ball.x"`. */
  get(expression: string): Promise<Value> {
    return this.#ask({ kind: "get", expression: String(expression) });
  }

  /** Assigns to a top-level `var`, or to a part of one such as `"ball.fill"`. The value is data, and never code. */
  async set(target: string, value: GivenValue): Promise<void> {
    await this.#ask({ kind: "set", target: String(target), value });
  }

  /** Calls a function or a method. A Timeline that it gives starts at once. */
  call(name: string, ...values: GivenValue[]): Promise<Value> {
    return this.#ask({ kind: "call", name: String(name), values });
  }

  /** @internal */
  connectedCallback(): void {
    // A page may have set these before the element was defined.
    for (const name of ["src", "source", "seed", "autoplay", "loop", "controls", "muted"].filter((it) => Object.hasOwn(this, it))) {
      const value: unknown = Reflect.get(this, name);
      Reflect.deleteProperty(this, name);
      Reflect.set(this, name, value);
    }
    this.#picture.watch();
    this.#reducedMotion.onchange = () => {
      if (!this.#mayMove && this.#playback?.isPaused === false) this.#playback.setMode("waiting");
    };
    if (!this.#loading) this.#loadSoon();
  }

  /** @internal */
  disconnectedCallback(): void {
    this.#picture.unwatch();
    this.#reducedMotion.onchange = null;
    // It may only be on its way to another place in the page.
    queueMicrotask(() => this.isConnected || this.#unload());
  }

  /** @internal */
  attributeChangedCallback(name: string, before: string | null, after: string | null): void {
    if (before === after) return;
    if (name === "seed") this.#url = null;
    if (name === "src" || name === "seed") return this.#loadSoon();
    if (name === "loop" && this.loop && this.#playback?.length.end) this.#playback.hasEnded = false;
    this.#playback?.refresh();
  }

  get #mayMove(): boolean {
    return this.#wasPlayed || !this.#reducedMotion.matches;
  }

  async #ask(step: Step): Promise<Value> {
    return (await this.#loaded()).ask(step);
  }

  /** The last script that has loaded, once no other is on its way. */
  async #loaded(): Promise<Playback> {
    const loading = this.#loading;
    if (!loading) throw new AnimError([plainError("the player has no script", "give it a `src`, and put it in the page")]);
    const failure: unknown = await loading.then(() => null, (error: unknown) => error);
    if (this.#loading && this.#loading !== loading) return this.#loaded();
    return this.#playback ?? Promise.reject(failure);
  }

  /** Loads the script again if its worker has crashed. */
  async #revived(): Promise<Playback> {
    if ((await this.#loaded()).engine.hasStopped) {
      this.#close();
      this.#loadSoon();
    }
    return this.#loaded();
  }

  get #hasScript(): boolean {
    return this.isConnected && (this.src !== "" || this.#source !== null);
  }

  /** So that `src` and `source` can be set one after the other. */
  #loadSoon(): void {
    if (this.#isLoadDue) return;
    if (!this.#hasScript) return this.#unload();
    this.#isLoadDue = true;
    this.#loading = Promise.resolve().then(() => this.#load());
    this.#loading.catch((error: unknown) => {
      if (!(error instanceof AnimError)) return;
      if (error.printed) this.#screen.print(error.printed);
      this.#report(error.problems);
    });
  }

  async #load(): Promise<Playback> {
    this.#isLoadDue = false;
    if (!this.#hasScript) {
      this.#unload();
      throw abandoned();
    }
    if (!URL.canParse(this.src, this.baseURI)) throw new AnimError([plainError(`\`${this.src}\` is not an address`)]);
    const seed = this.getAttribute("seed")?.trim() ?? "0";
    if (!/^\d{1,19}$/.test(seed)) throw new AnimError([plainError(`\`seed\` must be a whole number from 0 on, not "${seed}"`)]);
    const script = { url: new URL(this.src || "script.anim", this.baseURI).href, text: this.#source, seed: BigInt(seed) };
    if (script.url !== this.#url) this.#close();
    const last = this.#playback?.hasEnded ? null : this.#playback;
    const engine = (this.#opener = idleEngine(this.#opener));
    engine.sounds.clear();
    const opened = await engine.request("open", script, last?.time ?? 0, this.#screen.view());
    this.#opener = this.#playback?.engine ?? null;
    this.#playback?.close();
    this.#url = script.url;
    this.#error.hidden = true;
    if (!opened.outcome.picture) this.#picture.clear();
    const playback = (this.#playback = new Playback(engine, opened, this.#screen));
    const isHeld = last !== null && last.intendedMode !== "playing";
    const mode: Mode = isHeld ? last.intendedMode : (last || this.autoplay) && this.#mayMove ? "playing" : "waiting";
    const { end, period, isCutShort } = playback.length;
    // The end of a scene says more than its start, which is often empty.
    const still = this.autoplay && !this.#mayMove && mode === "waiting" && end ? end - (period ?? 0) : 0;
    this.#emit("load", null);
    playback.begin(opened.outcome, mode);
    if (still) await playback.seek(still).catch(() => {});
    this.#measurer?.stop();
    if (isCutShort) void this.#measure(script, playback);
    return playback;
  }

  /** For a scene with so many triggers that it plays while its length is found. */
  async #measure(script: Script, playback: Playback): Promise<void> {
    const engine = (this.#measurer = new Engine());
    playback.length = await engine.request("measure", script).catch(() => playback.length);
    engine.stop();
    playback.refresh();
  }

  #close(): void {
    this.#playback?.close();
    this.#playback?.engine.stop();
    this.#measurer?.stop();
    this.#playback = this.#url = null;
    this.#wasPlayed = false;
    this.#picture.clear();
    this.#bar.update(null, this.muted);
  }

  #unload(): void {
    this.#close();
    this.#opener?.stop();
    this.#loading = null;
  }

  /** Gives whether no listener has called `preventDefault`. */
  #emit<Detail>(type: keyof AnimPlayerEvents, detail: Detail): boolean {
    return this.dispatchEvent(new CustomEvent(type, { detail, cancelable: true }));
  }

  #report(problems: Problem[]): void {
    const unheeded = problems.filter((problem) => this.#emit(problem.severity, problem));
    unheeded.forEach(({ severity, report }) => (severity === "error" ? console.error(report) : console.warn(report)));
    const errors = unheeded.filter(({ severity }) => severity === "error");
    if (errors.length === 0) return;
    this.#error.textContent = errors.map(({ report }) => report).join("\n\n");
    this.#error.hidden = false;
  }

  readonly #screen: Screen = {
    view: () => ({ room: this.#picture.room, pointer: this.#input.pointer }),
    isSeen: () => this.#picture.isSeen,
    loops: () => this.loop && this.#mayMove,
    isMuted: () => this.muted,
    clearError: () => void (this.#error.hidden = true),
    show: (picture) => this.#picture.show(picture),
    update: () => {
      if (this.#playback) this.#picture.update(this.#playback.look);
      if (this.controls) this.#bar.update(this.#playback, this.muted);
    },
    print: (text) => this.#emit("print", text) && console.log(text.trimEnd()),
    report: (problems) => this.#report(problems),
    passLabel: (label) => this.#emit("label", { ...label }),
    end: () => this.#emit("ended", null),
  };
}
