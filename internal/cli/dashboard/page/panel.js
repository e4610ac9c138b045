// The panel at the side, for a job or a search, and the keyboard's way into it and back.

import { $, show } from './dom.js';
import { go, noJob, view } from './view.js';

const panel = $('#job');
let opener; // where the keyboard returns to
let subject; // of what is in the panel

export const subjectOf = (of) => (of?.name || of?.find ? JSON.stringify([of.namespace, of.kind, of.name, of.find]) : undefined);

// showPanel closes the panel if there is no content. With enter, a new subject takes the focus.
export function showPanel(content, of, { enter }) {
  if (!content) return closePanel();
  const active = document.activeElement;
  show(panel, content);
  panel.hidden = false;
  if (subject === subjectOf(of)) return;
  subject = subjectOf(of);
  panel.scrollTop = 0;
  if (active !== document.body && active.isConnected && !panel.contains(active)) opener = { element: active, leads: active.dataset.go };
  if (enter) panel.focus({ preventScroll: true });
}

export function closePanel() {
  const hadFocus = !panel.hidden && (panel.contains(document.activeElement) || document.activeElement === document.body);
  panel.hidden = true;
  for (const element of hadFocus ? [stillThere(opener), $('#scope tr[aria-current] a.job'), $('#scope')] : []) {
    element?.focus({ preventScroll: true });
    if (element === document.activeElement) break;
  }
  show(panel);
  subject = opener = undefined;
}

// A job may have moved to another list while the panel was open.
function stillThere({ element, leads } = {}) {
  if (element?.isConnected && element.dataset.go === leads) return element;
  return leads ? [...document.querySelectorAll('#scope [data-go]')].find((link) => link.dataset.go === leads) : undefined;
}

document.addEventListener('keydown', (event) => {
  if (event.key === 'Escape' && subjectOf(view) && !event.target.matches('input:not([type=range])')) go(noJob);
});
