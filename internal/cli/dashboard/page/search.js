// Finds jobs by a part of their name, also those that are gone.

import { orRefusal } from './api.js';
import { $, h } from './dom.js';
import { plain } from './failure.js';
import { kind } from './format.js';
import { panelTitle } from './job.js';
import { badge, empty, gatherPage, jobKey, jobLink, pager, table } from './parts.js';
import { go, noJob, view } from './view.js';

export const gatherMatches = (ask, { find, found, at }) => orRefusal(gatherPage(ask, 'search', { match: find, at }, found));

const absent = 'It did not exist yet at this moment, or was gone by then';

export const matches = ({ items, total, refusal }) => [
  panelTitle('Search for', view.find),
  refusal ? empty(plain(refusal)) : total === 0
    ? empty('The log has no such job in the namespaces that you may read. Try a shorter part of its name.')
    : h('section', { id: 'found' }, h('div.heading', pager('found', total)), table([
      ['Job', jobLink, 'wide'],
      ['Kind', (w) => kind(w.kind)],
      ['Status', (w) => h('span', { title: w.status === 'Absent' ? absent : w.message }, badge(w.status))],
    ], items, { key: jobKey })),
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
