// Takes the usage view elsewhere: as a CSV file, or as a link.

import { $, h } from './dom.js';
import { plain } from './failure.js';
import { signedFetch } from './session.js';
import { source } from './source.js';
import { go } from './view.js';

let shared; // what the buttons on the page are of

// csv is {address, name}, or absent. pinned are the fields that make the view the same on any day, in any time zone.
export function shareButtons(csv, pinned) {
  shared = { csv, pinned };
  return h('div.share',
    h('button', { id: 'csv', type: 'button', disabled: !csv && '' }, 'Download CSV'),
    h('button', { id: 'copy', type: 'button', disabled: !csv && '' }, 'Copy link'));
}

// The message is outside the view, so that drawing that again leaves it alone.
const message = h('p', { id: 'shared', role: 'status' });
const messageMs = 8_000;
let fading;

function say(text) {
  message.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => { message.textContent = ''; }, messageMs);
}

export function save(blob, name) {
  const file = URL.createObjectURL(blob);
  h('a', { href: file, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(file), 60_000);
}

// A plain link would save a refusal as the file, and could not renew a sign-in.
async function download({ address, name }) {
  try {
    const response = await signedFetch(address);
    if (!response.ok) return say(`No file was saved. ${plain({ code: response.status, message: '' }).replace('The page keeps trying', 'Try again')}`);
    save(await response.blob(), name);
  } catch {
    say('No file was saved, since Docket did not answer. Try again.');
  }
}

// The address of "docket ui" holds its token, which must not reach a chat.
async function copy(pinned) {
  go(pinned);
  const copied = await navigator.clipboard.writeText(source.hosted ? location.href : location.hash).then(() => true, () => false);
  say(source.hosted ? `${copied ? 'Copied. The link' : 'The address of this page now'} shows these days in this time zone.`
    : `${copied ? 'Copied' : 'Copy'} the address from # onwards. Add it to the address of any dashboard of this Docket.`);
}

$('body').append(message);
document.addEventListener('click', ({ target }) => {
  if (target.id === 'csv') download(shared.csv);
  if (target.id === 'copy') copy(shared.pinned);
});
