// Keeps one question in flight. One about the past can take seconds, and a slider asks for hundreds.

import { address, get } from './api.js';
import { source } from './source.js';

const superseded = Symbol('superseded');

// An answer is late after these times, unless answers are always slow. A new view may have to read the log.
const [lateRefreshMs, lateLoadMs] = [3_000, 10_000];
// A question is given up once it has taken so many times as long, since its connection may be dead.
const patience = 4;
const [longestPauseMs, longestWaitMs] = [30_000, 130_000];

export class Loader {
  #gather;
  #done;
  #wanted;
  #running = false;
  #timer;
  #known = new Map(); // the answers behind what is on the page, and when each came
  #flight; // when the question under way was asked, and when it is late
  #took = [0, 0]; // by the last two views
  #givenUp = 0; // in a row

  // gather(ask, view) asks what a view needs, one question after another.
  // done({view, data, error, asOf}) hears only of the view that was wanted last. asOf is when its oldest answer came.
  // It returns at what age of the answers, in milliseconds, to ask again, if at all.
  constructor(gather, done) {
    this.#gather = gather;
    this.#done = done;
  }

  // loading is false during a refresh, when what is on the page is still what was asked for.
  get loading() {
    return this.#wanted !== undefined && !this.#wanted.refresh;
  }

  // silence is for how many milliseconds a late answer has been awaited, and 0 if none is late.
  get silence() {
    const waited = this.#flight ? Date.now() - this.#flight.began : 0;
    return source.live && waited > this.#flight?.late ? waited : 0;
  }

  // One slow view may have met a pause of Docket's, and says nothing of the next.
  get #usual() {
    return Math.min(...this.#took);
  }

  load(view, { afresh = false } = {}) {
    if (afresh) this.#known = new Map();
    this.#want({ view });
  }

  stop() {
    clearTimeout(this.#timer);
  }

  async #want(wanted) {
    clearTimeout(this.#timer);
    this.#wanted = wanted;
    if (this.#running) return;
    this.#running = true;
    let outcome;
    do {
      wanted = this.#wanted;
      outcome = await this.#attempt(wanted);
    } while (wanted !== this.#wanted);
    this.#running = false;
    this.#wanted = undefined;
    const pause = this.#done({ ...wanted, ...outcome });
    if (!pause || this.#running) return;
    if (outcome.error) return this.#refresh(wanted.view, pause);
    // An open page keeps a slow server busy for about a tenth of the time.
    this.#refresh(wanted.view, outcome.asOf + Math.max(pause, Math.min(9 * this.#usual, longestPauseMs)) - Date.now());
  }

  #refresh(view, pause) {
    this.#timer = setTimeout(() => (document.hidden ? this.#refresh(view, 500) : this.#want({ view, refresh: true })), pause);
  }

  async #get(path, { refresh }) {
    const late = Math.max(refresh ? lateRefreshMs : lateLoadMs, 2 * this.#usual);
    const limit = Math.min(patience * late * 2 ** this.#givenUp, longestWaitMs);
    this.#flight = { began: Date.now(), late };
    try {
      const answer = await get(path, source.live ? AbortSignal.timeout(limit) : undefined);
      return { answer, came: Date.now() };
    } catch (error) {
      if (error.timedOut) this.#givenUp++;
      throw error;
    } finally {
      this.#flight = undefined;
    }
  }

  async #attempt(wanted) {
    const began = Date.now();
    const used = new Map();
    const ask = async (topic, parameters) => {
      const path = address(topic, parameters);
      try {
        used.set(path, (!wanted.refresh && this.#known.get(path)) || await this.#get(path, wanted));
      } finally {
        if (wanted !== this.#wanted) throw superseded; // also in place of a refusal, after which gather would go on
      }
      return used.get(path).answer;
    };
    try {
      const data = await this.#gather(ask, wanted.view);
      this.#known = used;
      this.#givenUp = 0;
      if (wanted.refresh) this.#took = [this.#took[1], Date.now() - began];
      return { data, asOf: Math.min(Date.now(), ...[...used.values()].map(({ came }) => came)) };
    } catch (error) {
      return { error };
    }
  }
}
