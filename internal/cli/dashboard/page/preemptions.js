// The preemptions in which a scope lost quota or gained it, up to the moment.

import { h } from './dom.js';
import { plain } from './failure.js';
import { amounts, clock, count, day, duration, flavors, stamp } from './format.js';
import { empty, gatherPage, jobKey, jobLink, pager, queueLink, table, unseenJob } from './parts.js';
import { leads, view } from './view.js';

export const gatherPreemptions = (ask, { queue, cohort, at, match, preemptions: page }) =>
  gatherPage(ask, 'preemptions', { ...(queue ? { clusterQueue: queue } : { cohort }), at, match }, page);

const rules = new Map([
  ['InClusterQueue', 'ranks higher in the queue'],
  ['InCohortReclamation', 'takes back lent quota'],
  ['InCohortReclaimWhileBorrowing', 'borrows at a higher priority'],
  ['InCohortFairSharing', 'has a lower fair share'],
]);

const named = (job) => (job ? jobLink(job) : unseenJob());
const within = (queue, ...more) => h('small.quiet', queue && ['in ', queueLink(queue)], more);

export function preemptions(list) {
  if (!list || list.total === 0) return null;
  const { items, total, trimmed, refusal } = list;
  return h('section.list', { id: 'preemptions' },
    h('div.heading', h('h2', 'Preemptions ', !refusal && h('span.quiet', count(total), view.match && ' matching', view.at && ' up to this moment')),
      !refusal && pager('preemptions', total)),
    refusal ? empty(plain(refusal)) : table([
      ['When', (p) => [h('a', { ...leads({ at: p.sequence }), title: `Move the page to ${stamp(p.time)}` }, clock(p.time)), h('small.quiet', day(p.time))]],
      ['Preempted', (p) => [named(p.job), within(p.clusterQueue, p.partial && ', only some pods')], 'half'],
      ['For', (p) => (p.reservation ? `Reservation ${p.reservation}`
        : [named(p.by), within(p.byClusterQueue, rules.has(p.rule) && `, ${rules.get(p.rule)}`)]), 'half'],
      ['Lost', (p) => [h('span', { title: amounts(p.quota) }, amounts(p.quota)), h('small.quiet', flavors(p.quota))], 'amounts optional'],
      ['Had run', (p) => duration(p.runSeconds ?? 0), 'number optional'],
    ], items, { key: (p) => `${p.sequence} ${p.job && jobKey(p.job)}` }),
    trimmed && h('p.more', 'Only the latest are kept at hand. Each job’s history has its own.'));
}
