// The view is what is selected, and when. It lives in the URL's fragment.

import { h } from './dom.js';

const read = (text) => Object.fromEntries(new URLSearchParams(text));
const fragment = (view) => '#' + new URLSearchParams(Object.entries(view).filter(([, value]) => value));

// Browsers limit how often the URL may change, so it trails a slider that is being dragged.
const trailMs = 200;
let trailing;
let changed;

export let view = read(location.hash.slice(1));

export const firstPages = { line: '', holding: '', other: '', ended: '', members: '', racks: '', schedule: '', loans: '', preemptions: '' };
export const noJob = { namespace: '', kind: '', name: '', find: '', found: '' };
export const toScope = ({ cohort = '', queue = '' }) => ({ ...firstPages, page: '', match: '', idle: '', cohort, queue });
export const toJob = ({ namespace, kind, name }) => ({ ...noJob, namespace, kind, name });

// go sets some fields; an empty one is removed. A passing change is no step for the Back button.
export function go(changes, { passing = false } = {}) {
  const target = fragment({ ...view, ...changes });
  view = read(target.slice(1));
  clearTimeout(trailing);
  if (passing) trailing = setTimeout(() => history.replaceState(null, '', target), trailMs);
  else if (target !== (location.hash || '#')) history.pushState(null, '', target);
  changed();
}

// leads makes a link's attributes. A click applies data-go, since href is old while answers are awaited.
export const leads = (changes) => ({ href: fragment({ ...view, ...changes }), 'data-go': new URLSearchParams(changes) });
export const link = (changes, ...children) => h('a', leads(changes), children);

export function watchView(listener) {
  changed = listener;
  addEventListener('hashchange', () => {
    clearTimeout(trailing);
    view = read(location.hash.slice(1));
    changed();
  });
  document.addEventListener('click', (event) => {
    const target = event.target.closest('[data-go]');
    if (!target || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    if (target.ariaDisabled !== 'true') go(read(target.dataset.go));
  });
}
