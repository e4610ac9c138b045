// Asks the questions of package query.

import { signedFetch } from './session.js';

// A refusal is an Error with the HTTP status as its code.
export async function get(path) {
  let response;
  try {
    response = await signedFetch(path);
  } catch {
    throw new Error('Cannot reach “docket ui”. If it has ended, start it again and open the address that it prints.');
  }
  const body = await response.json().catch(() => null);
  if (response.ok && body) return body;
  throw Object.assign(new Error(body?.message ?? `The answer broke off (HTTP ${response.status}).`), { code: response.status });
}

export function address(topic, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value);
  return `apis/query.docket-queue.github.io/v1/${topic}?${new URLSearchParams(given)}`;
}

// orRefusal lets one panel show that its subject is missing or hidden, while the others carry on.
export const orRefusal = (answer) => answer.catch((error) => {
  if ([400, 403, 404].includes(error.code)) return { refusal: error };
  throw error;
});
