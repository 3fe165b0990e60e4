// Turns the pointer, touches and keys on a picture into a script's input.

import type { Look, Point, Step } from "../worker/protocol.ts";

/** A touch that the browser takes for itself, to scroll, comes up here, and so is no click. */
const OFF_STAGE: Point = { x: -1, y: -1 };
/** Each as its bit in `PointerEvent.buttons`, by its number in `PointerEvent.button`. */
const BUTTON_BITS = [1, 4, 2];
const NAMED_KEYS = /^(enter|space|backspace|delete|insert|escape|left|right|up|down|home|end|pageup|pagedown|f\d+)$/;

export class InputListener {
  /** On the Stage. */
  pointer: Point | null = null;
  #held = 0;

  constructor(
    private readonly picture: HTMLElement,
    private readonly look: () => Look | undefined,
    private readonly send: (step: Step) => void,
  ) {
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointerleave", "pointercancel"] as const) {
      picture.addEventListener(type, (event) => this.#point(event));
    }
    picture.addEventListener("contextmenu", (event) => {
      if (this.look()?.isOverControl) event.preventDefault();
    });
    picture.addEventListener("keydown", (event) => this.#press(event));
  }

  #point(event: PointerEvent): void {
    const look = this.look();
    if (!event.isPrimary || !look?.stage || !look.takesInput) return;
    const box = this.picture.getBoundingClientRect();
    const { width, height } = look.stage;
    const scale = Math.min(box.width / width, box.height / height);
    const at = {
      x: (event.clientX - box.left - box.width / 2) / scale + width / 2,
      y: (event.clientY - box.top - box.height / 2) / scale + height / 2,
    };
    const isCancelled = event.type === "pointercancel";
    if (!(scale > 0) || (event.type === "pointerleave" && event.pointerType === "touch")) return;
    this.pointer = isCancelled && !look.takesDrags ? OFF_STAGE : isCancelled ? (this.pointer ?? at) : at;
    if (event.type === "pointerdown") this.picture.setPointerCapture(event.pointerId);
    // A second button comes with a move. One that went down elsewhere is none of the script's.
    const changed = event.button >= 0 || isCancelled ? this.#held ^ event.buttons : this.#held & ~event.buttons;
    if (changed === 0) this.send({ kind: "move", at: this.pointer, button: 0 });
    for (const [button, bit] of BUTTON_BITS.entries()) {
      if (!(changed & bit)) continue;
      this.#held ^= bit;
      this.send({ kind: this.#held & bit ? "press" : "release", at: this.pointer, button });
    }
  }

  /** Tab and the browser's shortcuts stay the page's. */
  #press(event: KeyboardEvent): void {
    const isShortcut = event.metaKey || (event.ctrlKey && !event.getModifierState("AltGraph"));
    if (!this.look()?.takesKeys || isShortcut) return;
    const name = event.key === " " ? "space" : event.key.replace("Arrow", "").toLowerCase();
    const key = NAMED_KEYS.test(name) ? name : [...event.key].length === 1 ? event.key : null;
    if (key === null) return;
    if (!/^f\d/.test(key)) event.preventDefault();
    this.send({ kind: "key", key });
  }
}
