// The controls under the picture.

import type { Label } from "../worker/protocol.ts";
import { make, setAttribute, setText } from "./dom.ts";
import type { Playback } from "./playback.ts";

/** The bar of an endless scene grows by so many seconds at a time. */
const STRIDE = 30;
const MOST_TICKS = 200;

/** Each in a box of 24 × 24. */
const ICONS = {
  Play: "M8 5v14l11-7z",
  Pause: "M6.5 5h4v14h-4zM13.5 5h4v14h-4z",
  Replay: "M12 2 7 6l5 4V7a6 6 0 1 1-6 6H4a8 8 0 1 0 8-8z",
  Mute: "M3 9v6h4l5 4V5L7 9zM15 7.5v9a5 5 0 0 0 0-9z",
  Unmute: "M3 9v6h4l5 4V5L7 9zM15.9 8.5 14.5 9.9l2.1 2.1-2.1 2.1 1.4 1.4 2.1-2.1 2.1 2.1 1.4-1.4-2.1-2.1 2.1-2.1-1.4-1.4-2.1 2.1z",
};

export interface Commands {
  playOrPause(): void;
  muteOrUnmute(): void;
  playback(): Playback | null;
}

class Button {
  readonly element = make("button", { type: "button" });
  readonly #path = document.createElementNS("http://www.w3.org/2000/svg", "path");

  constructor(onClick: () => void) {
    const icon = document.createElementNS("http://www.w3.org/2000/svg", "svg");
    icon.setAttribute("viewBox", "0 0 24 24");
    icon.append(this.#path);
    this.element.append(icon);
    this.element.addEventListener("click", onClick);
  }

  show(icon: keyof typeof ICONS): void {
    setAttribute(this.#path, "d", ICONS[icon]);
    setAttribute(this.element, "aria-label", icon);
  }
}

export class Bar {
  readonly element: HTMLElement;
  readonly #play: Button;
  readonly #mute: Button;
  readonly #slider = make("input", { type: "range", step: "any", value: "0", "aria-label": "Time" });
  readonly #ticks = make("div", { class: "ticks" });
  readonly #time = make("span", { class: "time" });
  #ticked: [Label[], number] = [[], 0];
  #longest = 0;

  constructor(commands: Commands) {
    this.#play = new Button(commands.playOrPause);
    this.#mute = new Button(commands.muteOrUnmute);
    const rail = make("div", { class: "rail" }, this.#ticks, this.#slider);
    this.element = make("div", { class: "bar", part: "bar" }, this.#play.element, rail, this.#time, this.#mute.element);
    const goTo = (time: number) => {
      commands.playback()?.setMode("paused");
      commands.playback()?.scrub(time);
    };
    this.#slider.addEventListener("input", () => goTo(this.#slider.valueAsNumber));
    this.#slider.addEventListener("keydown", (event) => {
      if (event.key !== " ") return;
      event.preventDefault();
      commands.playOrPause();
    });
  }

  update(playback: Playback | null, isMuted: boolean): void {
    const time = playback?.time ?? 0;
    const end = playback?.length.end ?? null;
    const isEndless = playback !== null && (end === null || (time > end && !playback.hasEnded));
    this.#longest = isEndless ? Math.max(this.#longest, time) : 0;
    const length = isEndless ? (Math.floor(this.#longest / STRIDE) + 1) * STRIDE : (end ?? 0);
    this.#play.show(!playback || playback.isPaused ? (playback?.hasEnded && end ? "Replay" : "Play") : "Pause");
    this.#play.element.disabled = this.#slider.disabled = length === 0;
    this.#mute.show(isMuted ? "Unmute" : "Mute");
    this.#mute.element.hidden = !playback?.engine.sounds.size;
    setAttribute(this.#slider, "max", String(length));
    this.#slider.value = String(time);
    this.#slider.style.setProperty("--played", String(length ? Math.min(1, time / length) : 0));
    setAttribute(this.#slider, "aria-valuetext", `${Math.floor(time)} seconds`);
    setText(this.#time, isEndless ? written(time) : `${written(time)} / ${written(length)}`);
    this.#showTicks(playback?.labels ?? this.#ticked[0], length);
  }

  #showTicks(labels: Label[], length: number): void {
    if (labels === this.#ticked[0] && length === this.#ticked[1]) return;
    this.#ticked = [labels, length];
    const ticks = labels.filter(({ time }) => time > 0 && time < length).slice(0, MOST_TICKS).map(({ time }) => {
      const tick = make("i");
      tick.style.left = `${(100 * time) / length}%`;
      return tick;
    });
    this.#ticks.replaceChildren(...ticks);
  }
}

function written(seconds: number): string {
  const tenths = Math.round(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
