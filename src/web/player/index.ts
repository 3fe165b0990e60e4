import { AnimPlayer } from "./element.ts";

export { AnimPlayer, type AnimPlayerEvents } from "./element.ts";
export { AnimError } from "./engine.ts";
export type { GivenValue, Label, Problem, Value } from "../worker/protocol.ts";

declare global {
  interface HTMLElementTagNameMap {
    "anim-player": AnimPlayer;
  }
}

if (globalThis.customElements && !customElements.get("anim-player")) customElements.define("anim-player", AnimPlayer);
