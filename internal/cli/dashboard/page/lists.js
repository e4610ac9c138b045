// The jobs of a ClusterQueue or of the cluster: those in line, those kept out of it, those with quota, and those that have ended.

import { $, h } from './dom.js';
import { amounts, between, count, duration, flavors, plural, priorityOf, sentence } from './format.js';
import { badge, empty, gatherPage, isSelected, jobKey, jobLink, pager, queueLink, table } from './parts.js';
import { firstPages, go, leads, view } from './view.js';

export async function gatherLists(ask, wanted) {
  const list = (field, which) => gatherPage(ask, 'workloads', { clusterQueue: wanted.queue, at: wanted.at, match: wanted.match, ...which }, wanted[field]);
  return {
    line: await list('line', { pending: true }),
    other: await list('other', { stage: 'outside' }),
    holding: await list('holding', { stage: wanted.idle ? 'idle' : 'holding' }),
    ended: await list('ended', { stage: 'ended' }),
  };
}

const all = (list) => list.total + (list.hidden ?? 0);

// beforeEnded is what stands before the jobs that have ended.
export function lists(node, { line, other, holding, ended }, now, beforeEnded) {
  const job = ['Job', jobLink, 'wide'];
  const jobAndWhy = ['Job', (w) => [jobLink(w), w.message && h('small.quiet.why', sentence(w.message))], 'wide'];
  const status = ['Status', (w) => h('span', { title: w.message }, badge(w.status))];
  const queue = node.type !== 'queue' && ['Queue', (w) => w.clusterQueue && queueLink(w.clusterQueue), 'queue optional'];
  const priority = ['Priority', priorityOf, 'number optional'];
  const requests = ['Requests', (w) => clipped(amounts(w.requests)), 'amounts optional'];
  const age = ['Age', (w) => w.created && between(w.created, now), 'number'];
  const place = ['#', (w) => w.position && h('span', { title: 'Its place in its own ClusterQueue' }, count(w.position.inClusterQueue + 1)), 'number place'];
  const holds = ['Holds', (w) => clipped(amounts(w.quota), flavors(w.quota)), 'amounts'];
  const ran = ['Admitted for', (w) => duration(w.runSeconds ?? 0), 'number optional'];

  const outside = all(other) > 0 && `Nothing is in line. The next list has ${plural(all(other), 'job')} that cannot join it.`;
  const toggle = (view.idle || node.idle > 0) && h('a.toggle', { ...leads({ idle: view.idle ? '' : 'only', holding: '' }), 'data-key': 'idle' },
    view.idle ? 'Show all that hold quota' : `${count(node.idle)} not running`);
  return [
    section('line', 'In line', line, [place, job, status, queue, priority, requests, age], outside || 'Nothing waits here.'),
    all(other) > 0 && section('other', 'Not in line', other, [jobAndWhy, status, queue, priority, requests, age]),
    section('holding', view.idle ? 'Holding quota, not running' : 'Holding quota', holding, [view.idle ? jobAndWhy : job, status, queue, priority, holds, ran],
      view.idle ? 'All that holds quota runs.' : 'Nothing runs here.', toggle),
    beforeEnded,
    all(ended) > 0 && section('ended', 'Finished', ended, [jobAndWhy, queue, requests, ran, age]),
  ];
}

const clipped = (text, note) => h('span', { title: note ? `${text} in ${note}` : text }, text, note && h('span.quiet.optional', ` in ${note}`));

function section(field, title, list, columns, none, toggle) {
  const { items, total, hidden = 0 } = list;
  return h('section.list', { id: field },
    h('div.heading', h('h2', title, ' ', h('span.quiet', count(all(list)), view.match && ' matching')), toggle, pager(field, total)),
    items.length ? table(columns, items, { selected: isSelected, key: jobKey }) : hidden === 0 && empty(view.match ? 'No job here matches the filter.' : none),
    hidden > 0 && h('p.hidden', `${count(hidden)} ${hidden === 1 ? 'is' : 'are'} hidden, in namespaces where you may not read Workloads.`));
}

export const filter = () => h('input', {
  id: 'match', type: 'search', 'aria-label': 'Filter the lists', placeholder: 'Filter the lists by name', autocomplete: 'off', spellcheck: 'false', maxlength: 200,
});

// showFilter follows the view, as after the Back button.
export function showFilter() {
  const field = $('#match');
  if (field && field.value.trim() !== (view.match ?? '')) field.value = view.match ?? '';
}

document.addEventListener('input', ({ target }) => {
  if (target.id === 'match') go({ ...firstPages, match: target.value.trim() }, { passing: true });
});
