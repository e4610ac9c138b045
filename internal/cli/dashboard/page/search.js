// Finds a job by its name.

import { orRefusal } from './api.js';
import { $, h } from './dom.js';
import { count, kind, sentence } from './format.js';
import { panelTitle } from './job.js';
import { badge, empty, jobLink, table } from './parts.js';
import { go, noJob, view } from './view.js';

const mostMatches = 50;

// A history is kept by namespace, and a file is read once for each that is asked about.
const mostNamespaces = 10;

// One question finds the jobs of the moment, for a viewer who may read every namespace.
// Anything else takes a look into each.
export async function gatherMatches(ask, { find, at }, queues) {
  const [name, namespace] = find.split('/').reverse();
  if (!name) return { items: [], thorough: true };
  const present = (ns) => orRefusal(ask('workloads', { namespace: ns, name, at, limit: mostMatches }));
  const found = await present(namespace);
  if (found.total > 0 || (namespace && found.refusal)) return found;
  const namespaces = namespace ? [namespace] : [...new Set(queues.localQueues?.map((q) => q.namespace))];
  const items = [];
  for (const ns of namespaces.length <= mostNamespaces ? namespaces : []) {
    const here = found.refusal ? await present(ns) : found;
    items.push(...(here.total > 0 ? here.items : [await orRefusal(ask('history', { namespace: ns, name }))]));
  }
  return { items: items.filter((item) => !item.refusal), thorough: Boolean(namespace) };
}

export const matches = ({ items, total, thorough, refusal }) => [
  panelTitle('Jobs named', view.find),
  refusal ? empty(sentence(refusal.message)) : items.length
    ? table([['Job', jobLink, 'wide'], ['Kind', (w) => kind(w.kind)], ['Status', (w) => badge(w.status ?? (view.at ? 'Absent' : 'Deleted'))]], items)
    : empty(thorough ? 'The log knows no such job.' : 'Found none by that name alone. Check its spelling, or write namespace/name.'),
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
