/** The wall clock, with holds and jumps. Times are in seconds. */
export class Clock {
  /** A scene that asks for fewer frames than a screen has gets only those. */
  fps = 60;
  /** The time at `#since`; the time itself while the clock is held. */
  #time = 0;
  #since: number | null = null;

  get isRunning(): boolean {
    return this.#since !== null;
  }

  /** Never less than the last, unless the clock has jumped. */
  now(): number {
    const time = this.exactly();
    return this.fps < 60 ? Math.max(this.#time, Math.floor(time * this.fps) / this.fps) : time;
  }

  exactly(): number {
    return this.#time + (this.#since === null ? 0 : (performance.now() - this.#since) / 1000);
  }

  setRunning(isRunning: boolean): void {
    if (isRunning === this.isRunning) return;
    this.#time = this.now();
    this.#since = isRunning ? performance.now() : null;
  }

  jumpTo(time: number): void {
    this.#time = time;
    if (this.isRunning) this.#since = performance.now();
  }
}
