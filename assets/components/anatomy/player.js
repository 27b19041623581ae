// Which filter is followed, where along the sentence it stands, and what the pointer is on.

import { clamp } from "./scene.js";

/** While playing, a window's arithmetic appears in this order. */
export const Phase = { WINDOW: 0, PRODUCTS: 1, SCORE: 2, ACTIVATION: 3, FILLED: 4 };
const PHASE_MILLISECONDS = 420;
const SPEEDS = [1, 3, 10];

export class Player {
  constructor(draw, isShown) {
    Object.assign(this, { draw, isShown, speed: SPEEDS[0], scroll: 0 });
  }

  /** The server's answer to a click must not undo the steps that were taken since. */
  load(scene) {
    const subject = JSON.stringify([scene.run, scene.words]);
    const same = subject === this.subject && scene.filter(this.selected);
    const news = scene.picks !== this.scene?.picks || scene.selected !== this.scene?.selected;
    Object.assign(this, { scene, subject, pointed: null });
    if (same && !(news && scene.selected !== this.selected)) this.scrollTo(this.scroll);
    else this.select(scene.selected);
  }

  get filter() {
    return this.scene.filter(this.selected);
  }

  get playing() {
    return Boolean(this.timer);
  }

  /** The filter and window to light up: the pointer's, else the current step's, else the winner. */
  get focus() {
    const { pointed, scene, step } = this;
    const number = pointed?.filter ?? this.selected;
    const stepping = number === this.selected && step !== null && step < this.filter.map.length;
    const aboutWinner = ["pooled", "compared", "feature"].includes(pointed?.kind);
    const window = pointed?.window ?? (stepping && !aboutWinner ? step : scene.winners[number]);
    return {
      number,
      window,
      filter: scene.filter(number),
      positions: scene.positions(number, window),
    };
  }

  /** Whether the followed filter has got past this window. Window `length` is the pooling. */
  hasFilled(filter, window) {
    if (filter !== this.filter || this.step === null) return true;
    return window < this.step || (window === this.step && this.phase === Phase.FILLED);
  }

  select(number, step = null) {
    this.stop();
    this.selected = number;
    this.goTo(step);
  }

  /** `step` is a window, the number of windows for the pooling, or null for the finished map. */
  goTo(step, phase = Phase.FILLED) {
    Object.assign(this, { step, phase, pointed: null });
    const { positions } = this.focus;
    const inView = positions[0] >= this.scroll && positions.at(-1) < this.scroll + this.rowsInView;
    const middle = Math.round(positions[0] + (positions.length - this.rowsInView) / 2);
    this.scrollTo(inView ? this.scroll : middle);
  }

  /** Past either end of a feature map, the neighbouring filter takes over. */
  stepBy(direction) {
    const last = this.filter.map.length;
    const next = this.step === null ? (direction > 0 ? 0 : last - 1) : this.step + direction;
    if (next >= 0 && next <= last) return this.select(this.selected, next);
    const filter = this.neighbour(direction);
    this.select(filter.number, direction > 0 ? 0 : filter.map.length);
  }

  neighbour(direction) {
    const { filters } = this.scene;
    return filters.at((filters.indexOf(this.filter) + direction) % filters.length);
  }

  playOrPause() {
    if (this.playing) return this.select(this.selected, this.step);
    this.wait();
    const atEnd = this.step === null || this.step === this.filter.map.length;
    atEnd ? this.goTo(0, Phase.WINDOW) : this.goTo(this.step);
  }

  changeSpeed() {
    this.speed = SPEEDS[(SPEEDS.indexOf(this.speed) + 1) % SPEEDS.length];
    this.draw();
  }

  point(pointed) {
    if (this.playing || JSON.stringify(pointed) === JSON.stringify(this.pointed)) return;
    this.pointed = pointed;
    this.draw();
  }

  scrollTo(row) {
    this.scroll = clamp(row, this.scene.firstRow, this.scene.endRow - this.rowsInView);
    this.draw();
  }

  wait() {
    this.timer = setTimeout(() => this.advance(), PHASE_MILLISECONDS / this.speed);
  }

  stop() {
    clearTimeout(this.timer);
    this.timer = null;
  }

  advance() {
    const finished = this.phase === Phase.FILLED;
    if (!this.isShown()) return this.stop();
    if (finished && this.step + 1 === this.filter.map.length) return this.stepBy(1);
    this.wait();
    finished ? this.goTo(this.step + 1, Phase.WINDOW) : this.goTo(this.step, this.phase + 1);
  }
}
