// Says how far the page can be trusted: the badge in the header, and the bar for a failure.

import { $, show } from './dom.js';
import { mayPass, plain, silence } from './failure.js';
import { duration } from './format.js';
import { source } from './source.js';

// Answers that are older are not called live, as after a sleep of the computer or while Docket is slow.
const liveMs = 10_000;

let failure;
let failedAt;
let asOf;

// noteOutcome reports whether there is a failure that may pass. Answers from before it do not end it.
export function noteOutcome(outcome) {
  if (outcome.error) {
    failure = outcome.error;
    failedAt = Date.now();
  } else {
    asOf = outcome.asOf;
    if (failure && (!mayPass(failure) || asOf >= failedAt)) failure = undefined;
  }
  return Boolean(failure) && mayPass(failure);
}

// refreshMs is 0 for a view that is not asked for again.
function badge({ loading, silent, past, refreshMs }) {
  if (silent) return ['bad', 'No answer'];
  if (failure && mayPass(failure)) return ['bad', { 401: 'Not signed in', 403: 'No access' }[failure.code] ?? 'No answer'];
  if (loading) return ['loading', 'Loading…'];
  if (failure) return ['bad', 'No answer'];
  if (past) return ['borrowed', 'In the past'];
  if (!source.live) return ['', 'End of the log'];
  const age = Date.now() - asOf;
  return refreshMs && age < liveMs ? ['good', 'Live'] : ['', `Updated ${duration(age < 60_000 ? age / 1000 - (age / 1000) % 5 : 60 * Math.floor(age / 60_000))} ago`];
}

export function showState(loader, { past, refreshMs, hasData }) {
  const { loading, silence: silent } = loader;
  const [tone, text] = badge({ loading, silent, past, refreshMs });
  $('#state').className = `badge ${tone}`;
  show($('#state'), text);
  $('#panels').ariaBusy = String(loading);

  const bar = $('#failure');
  const words = failure ? plain(failure) : silent > 0 && silence(silent - (silent % 3_000));
  if (!words && bar.contains(document.activeElement)) $('#scope').focus({ preventScroll: true });
  bar.hidden = !words;
  show(bar.firstElementChild, words, words && hasData && ' What is shown may be out of date.');
}
