// Finds a job by its name.

import { orRefusal } from './api.js';
import { $, h } from './dom.js';
import { count, kind, sentence } from './format.js';
import { panelTitle } from './job.js';
import { badge, empty, jobLink, table } from './parts.js';
import { go, noJob, view } from './view.js';

const mostMatches = 50;

// The jobs of the moment are found in any namespace. Others have only a history, which is kept by namespace.
export async function gatherMatches(ask, { find, at }) {
  const [name, namespace] = find.split('/').reverse();
  const found = await orRefusal(ask('workloads', { namespace, name, at, limit: mostMatches }));
  if (found.refusal || found.total > 0) return found;
  const past = await orRefusal(ask('history', { namespace, name }));
  return past.events?.length ? { items: [past], total: 1 } : { namespace };
}

export const matches = ({ items, total, namespace, refusal }) => [
  panelTitle('Jobs named', view.find),
  refusal ? empty(sentence(refusal.message)) : items
    ? table([['Job', jobLink, 'wide'], ['Kind', (w) => kind(w.kind)], ['Status', (w) => badge(w.status ?? (view.at ? 'Absent' : 'Deleted'))]], items)
    : empty(namespace ? 'The log knows no such job.' : 'No job has that name at this moment. For a deleted one, write namespace/name.'),
  total > items?.length && h('p.quiet', `There are ${count(total)}. Write namespace/name for one of the others.`),
];

const field = $('#find input');

$('#find').addEventListener('submit', (event) => {
  event.preventDefault();
  go({ ...noJob, find: field.value.trim() });
});
document.addEventListener('keydown', (event) => {
  if (event.key !== '/' || event.ctrlKey || event.metaKey || event.target.matches('input:not([type=range])')) return;
  event.preventDefault();
  field.focus();
  field.select();
});
