// Keeps one question in flight. One about the past can take seconds, and a slider asks for hundreds.

import { address, get } from './api.js';

const superseded = Symbol('superseded');

export class Loader {
  #gather;
  #done;
  #wanted;
  #running = false;
  #timer;
  #known = new Map(); // the answers behind what is on the page

  // gather(ask, view) asks what a view needs, one question after another.
  // done({view, data, error}) hears only of the view that was wanted last.
  // It returns in how many milliseconds to ask again, if at all.
  constructor(gather, done) {
    this.#gather = gather;
    this.#done = done;
  }

  // loading is false during a refresh, when what is on the page is still what was asked for.
  get loading() {
    return this.#wanted !== undefined && !this.#wanted.refresh;
  }

  load(view, { afresh = false } = {}) {
    if (afresh) this.#known = new Map();
    this.#want({ view });
  }

  async #want(wanted) {
    clearTimeout(this.#timer);
    this.#wanted = wanted;
    if (this.#running) return;
    this.#running = true;
    let outcome, began;
    do {
      wanted = this.#wanted;
      began = performance.now();
      outcome = await this.#attempt(wanted);
    } while (wanted !== this.#wanted);
    this.#running = false;
    this.#wanted = undefined;
    const pause = this.#done({ ...wanted, ...outcome });
    // An open page keeps a slow server busy for a tenth of the time at most.
    if (pause) this.#refresh(wanted.view, Math.max(pause, 9 * (performance.now() - began)));
  }

  #refresh(view, pause) {
    this.#timer = setTimeout(() => (document.hidden ? this.#refresh(view, 500) : this.#want({ view, refresh: true })), pause);
  }

  async #attempt(wanted) {
    const used = new Map();
    const ask = async (topic, parameters) => {
      const path = address(topic, parameters);
      const answer = (!wanted.refresh && this.#known.get(path)) || get(path);
      used.set(path, answer);
      await answer.catch(() => used.delete(path));
      if (wanted !== this.#wanted) throw superseded;
      return answer;
    };
    try {
      const data = await this.#gather(ask, wanted.view);
      this.#known = used;
      return { data };
    } catch (error) {
      return { error };
    }
  }
}
