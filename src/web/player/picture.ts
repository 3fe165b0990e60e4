// The canvas: how many pixels it has room for, and whether anybody can see it.

import type { Look, Size } from "../worker/protocol.ts";
import { make, setAttribute } from "./dom.ts";

const DEFAULT_STAGE: Size = { width: 960, height: 540 };

export class Picture {
  readonly canvas = make("canvas", { part: "picture", role: "img" });
  /** Gives the element the Stage's size, unless the page gives it another. */
  readonly sizing = new CSSStyleSheet();
  #stage: Size | null = null;
  #box: Size = { width: 0, height: 0 };
  #isInView = false;
  #watching: AbortController | null = null;

  constructor(private readonly onChange: () => void) {
    this.#setStage(DEFAULT_STAGE);
  }

  get isSeen(): boolean {
    return this.#isInView && !document.hidden;
  }

  /** In the screen's own pixels. */
  get room(): Size {
    const pixels = (length: number) => Math.max(1, Math.round(length * devicePixelRatio));
    return { width: pixels(this.#box.width), height: pixels(this.#box.height) };
  }

  watch(): void {
    this.unwatch();
    const { signal } = (this.#watching = new AbortController());
    this.#measure();
    const size = new ResizeObserver(() => this.#measure());
    const view = new IntersectionObserver((entries) => {
      this.#isInView = entries.at(-1)?.isIntersecting ?? false;
      this.onChange();
    });
    for (const observer of [size, view]) {
      observer.observe(this.canvas);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    document.addEventListener("visibilitychange", this.onChange, { signal });
    // The page may be zoomed, or moved to another screen.
    const watchDensity = () => {
      this.onChange();
      matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", watchDensity, { signal, once: true });
    };
    watchDensity();
  }

  unwatch(): void {
    this.#watching?.abort();
  }

  show(picture: ImageBitmap): void {
    setAttribute(this.canvas, "width", String(picture.width));
    setAttribute(this.canvas, "height", String(picture.height));
    this.canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(picture);
  }

  clear(): void {
    this.canvas.getContext("bitmaprenderer")?.transferFromImageBitmap(null);
  }

  update({ stage, title, takesInput, takesDrags, takesKeys, isOverControl }: Look): void {
    if (stage) this.#setStage(stage);
    setAttribute(this.canvas, "aria-label", title || "Animation");
    setAttribute(this.canvas, "role", takesKeys ? "application" : "img");
    setAttribute(this.canvas, "tabindex", takesKeys ? "0" : null);
    this.canvas.classList.toggle("takes-input", takesInput);
    this.canvas.classList.toggle("takes-drags", takesDrags);
    this.canvas.classList.toggle("over-control", isOverControl);
  }

  #measure(): void {
    const { width, height } = getComputedStyle(this.canvas);
    this.#box = { width: parseFloat(width) || 0, height: parseFloat(height) || 0 };
    this.onChange();
  }

  #setStage(stage: Size): void {
    if (stage.width === this.#stage?.width && stage.height === this.#stage.height) return;
    this.#stage = stage;
    this.sizing.replaceSync(`:host { width: ${stage.width}px } .screen { aspect-ratio: ${stage.width} / ${stage.height} }`);
  }
}
