// What the page shows: a live Docket or a log that has ended. dashboard.Source has the fields.

import { get } from './api.js';

export const source = { name: '', live: true };

let known = false;

// learnSource asks until it has had an answer, and reports whether this was the time.
export async function learnSource() {
  if (known) return false;
  Object.assign(source, await get('source.json', AbortSignal.timeout(10_000)));
  known = true;
  return true;
}
