// The viewer's sign-in, where the dashboard runs in the cluster.

import { $, h, show } from './dom.js';

const changeMs = 20_000; // longer than the server waits for the issuer
let hosted = false;

// One at a time, in all tabs: many issuers take a refresh token only once, and a renewal must not undo a sign-out.
const change = (path) => navigator.locks.request('session', () => fetch(path, { method: 'POST', signal: AbortSignal.timeout(changeMs) }));

function leave(why) {
  location.replace(`auth/sign-in?why=${why}${why === 'expired' ? location.hash : ''}`);
}

// signedFetch is fetch, but renews a sign-in that has expired, or else leaves for the sign-in page.
export async function signedFetch(path, options) {
  let response = await fetch(path, options);
  if (response.status !== 401 || !hosted) return response;
  const renewal = await change('auth/renew');
  response = renewal.ok ? await fetch(path, options) : renewal;
  if (response.status === 401 && hosted) leave('expired');
  return response;
}

async function signOut({ target }) {
  const response = await change('auth/sign-out').catch(() => null);
  if (!response?.ok) return show(target, 'Still signed in. Try again');
  hosted = false;
  leave('out');
}

// showViewer puts the viewer's name in the header, with a way to sign out.
export async function showViewer() {
  hosted = true;
  const name = h('span.quiet.clip');
  const button = h('button', { type: 'button' }, 'Sign out');
  button.addEventListener('click', signOut);
  $('header').append(h('span', { id: 'viewer' }, name, button));
  const viewer = await signedFetch('auth/viewer').then((response) => response.json()).catch(() => ({}));
  show(name, viewer.name);
  name.title = viewer.name ?? '';
}
