// What the engine asks of the worker. `base/browser.rs` is the other side.

import { Folder } from "./folder.ts";

/** The length of a sound that the page has not decoded yet. */
const GUESSED_SECONDS = 1;
/** Of `descend`. They take about 100 kB. */
const SPARE_FRAMES = 1500;

export const host = {
  folder: new Folder("about:blank"),
  /** In seconds. Null if the browser cannot decode it. */
  sounds: new Map<string, number | null>(),
  guessedSounds: new Set<string>(),
  panic: "",
};

export function fileLength(path: string): number | undefined {
  const file = host.folder.file(path);
  if (typeof file === "string") throw file;
  return file?.length;
}

export function fileBytes(path: string): Uint8Array<ArrayBuffer> {
  const file = host.folder.file(path);
  return file instanceof Uint8Array ? file : new Uint8Array();
}

export function soundSeconds(path: string): number | undefined {
  if (host.sounds.has(path)) return host.sounds.get(path) ?? undefined;
  host.guessedSounds.add(path);
  return GUESSED_SECONDS;
}

/** No browser says how much stack is left, so this tries. */
export function hasStack(): boolean {
  const descend = (frames: number): number => (frames === 0 ? 0 : 1 + descend(frames - 1));
  try {
    return descend(SPARE_FRAMES) > 0;
  } catch {
    return false;
  }
}

export function notePanic(message: string): void {
  host.panic = message;
}
