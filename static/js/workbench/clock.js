// Active time: the time between signs of life. A long pause counts as a minute's reading, and a hidden tab as nothing.

const LONGEST_PAUSE_MS = 60_000;

export class Clock {
  constructor() {
    this.restart(0);
    for (const sign of ["keydown", "pointerdown", "pointermove", "wheel"]) addEventListener(sign, () => this.#tick(), true);
    document.addEventListener("visibilitychange", () => (document.hidden ? this.#tick() : (this.since = performance.now())));
  }

  restart(seconds) {
    this.total = 1000 * seconds;
    this.since = performance.now();
  }

  get seconds() {
    return Math.ceil(this.total / 1000);
  }

  #tick() {
    const now = performance.now();
    this.total += Math.min(now - this.since, LONGEST_PAUSE_MS);
    this.since = now;
  }
}
