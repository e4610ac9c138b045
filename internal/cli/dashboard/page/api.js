// Asks the questions of package query.

import { exact } from './moment.js';
import { signedFetch } from './session.js';

// A failure is an Error with the HTTP status as its code, or 0 if there was no whole answer. failure.js has the words for it.
export async function get(path, signal) {
  const failure = (code, message = '') => Object.assign(new Error(message), { code, timedOut: Boolean(signal?.aborted) });
  const response = await signedFetch(path, { signal }).catch(() => Promise.reject(failure(0)));
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw failure(response.ok ? 502 : response.status, typeof body?.message === 'string' ? body.message : '');
}

export function address(topic, parameters) {
  const given = Object.entries({ ...parameters, at: exact(parameters.at) }).filter(([, value]) => value);
  return `apis/query.docket-queue.github.io/v1/${topic}?${new URLSearchParams(given)}`;
}

// orRefusal lets one panel show that its subject is missing or hidden, while the others carry on.
export const orRefusal = (answer) => answer.catch((error) => {
  if ([400, 403, 404].includes(error.code)) return { refusal: error };
  throw error;
});
