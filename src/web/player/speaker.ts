// Plays a scene's voices through Web Audio.

import type { Voice } from "../worker/protocol.ts";

const SAMPLE_RATE = 48_000;
/** All in seconds. A voice fades over this, so that it ends without a click. */
const RELEASE = 0.005;
/** A sound that a handler starts is known a frame late. Up to this, it is played late and whole. */
const MOST_DELAY = 0.08;
/** Volumes come once a frame, and are followed over about that long. */
const VOLUME_LAG = 0.012;

interface Sounding {
  voice: Voice;
  source: AudioBufferSourceNode;
  volume: GainNode;
  fade: GainNode;
  /** The context's time less the scene's. */
  offset: number;
}

/** A browser allows a page only a few. */
let context: AudioContext | null = null;

/** Null if the browser cannot. */
export function decodeSound(bytes: ArrayBuffer): Promise<AudioBuffer | null> {
  return new OfflineAudioContext(2, 1, SAMPLE_RATE).decodeAudioData(bytes).catch(() => null);
}

export class Speaker {
  #sounding: Sounding[] = [];
  /** The scene's time since which it has been heard. */
  #since: number | null = null;

  constructor(private readonly sounds: Map<string, AudioBuffer>) {}

  /** `voices` are those around `now`, which is the scene's time. */
  play(voices: Voice[], now: number): void {
    this.#since ??= now;
    if (voices.length > 0) context ??= new AudioContext();
    if (context?.state !== "running") {
      // A browser keeps a page silent until its user has done something there.
      if (navigator.userActivation?.hasBeenActive !== false) void context?.resume();
      return;
    }
    const earlier = this.#sounding;
    this.#sounding = [];
    for (const voice of voices) {
      const known = earlier.findIndex((it) => isSamePlay(it.voice, voice));
      const sounding = known < 0 ? this.#start(context, voice, now) : earlier.splice(known, 1)[0];
      if (!sounding) continue;
      sounding.volume.gain.setTargetAtTime(voice.volume, context.currentTime, VOLUME_LAG);
      if (known < 0 || voice.end !== sounding.voice.end) end(sounding, voice.end + sounding.offset, voice.fadesOut);
      this.#sounding.push({ ...sounding, voice });
    }
    earlier.filter((it) => it.voice.end > now + MOST_DELAY).forEach(cut);
  }

  silence(): void {
    this.#sounding.splice(0).forEach(cut);
    this.#since = null;
  }

  #start(context: AudioContext, voice: Voice, now: number): Sounding | undefined {
    const lateness = now - voice.start;
    const isWhole = lateness <= 0 || (lateness < MOST_DELAY && voice.start >= (this.#since ?? 0) - MOST_DELAY);
    if (!isWhole && voice.end <= now) return undefined;
    const from = isWhole ? voice.start : now;
    const when = context.currentTime + Math.max(0, -lateness);
    const source = new AudioBufferSourceNode(context, { buffer: this.sounds.get(voice.path), playbackRate: voice.rate });
    const volume = new GainNode(context, { gain: isWhole ? voice.volume : 0 });
    const fade = new GainNode(context);
    source.connect(volume).connect(fade).connect(context.destination);
    source.onended = () => fade.disconnect();
    source.start(when, Math.max(0, (from - voice.zero) * voice.rate));
    return { voice, source, volume, fade, offset: when - from };
  }
}

function isSamePlay(a: Voice, b: Voice): boolean {
  return a.path === b.path && a.rate === b.rate && Math.abs(a.zero - b.zero) < 2 / SAMPLE_RATE;
}

/** `when` is by the context's clock. A later call takes the place of an earlier one. */
function end({ source, fade }: Sounding, when: number, fades: boolean): void {
  const last = Math.max(when, source.context.currentTime + RELEASE);
  fade.gain.cancelScheduledValues(0);
  if (fades) fade.gain.setValueAtTime(1, last - RELEASE).linearRampToValueAtTime(0, last);
  source.stop(last);
}

function cut(sounding: Sounding): void {
  end(sounding, 0, true);
}
