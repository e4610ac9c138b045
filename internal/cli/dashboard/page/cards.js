// One card for the jobs of a scope, and one for each of its quotas: the moment above, all time below.

import { budgetCards } from './budget.js';
import { chart, forgetCharts } from './chart.js';
import { h } from './dom.js';
import { plain } from './failure.js';
import { amount, count, plural } from './format.js';
import { quotaKey, taken } from './hierarchy.js';
import { remarks, whyBlocked } from './usagebar.js';
import { leads, view } from './view.js';

// More quotas than this would push the line off the screen, so they wait for a click, unless they are full.
const fewQuotas = 3;

// The timeline is absent while it loads, and so are the preemptions.
export function cards(node, timeline, preemptions, now) {
  forgetCharts();
  const times = timeline?.times?.length > 1 ? timeline.times : null;
  const note = !timeline ? 'Reading the past…' : timeline.refusal ? plain(timeline.refusal) : 'No past to show.';
  const draw = (options) => (times && options ? chart({ ...options, times, time: view.at && now }) : h('p.chart-note', note));
  const series = new Map((timeline?.usage ?? []).map((s) => [quotaKey(s), s]));
  const few = node.quotas.filter((q, i) => i < fewQuotas || taken(q) >= 1);
  const quotaCards = (view.quotas ? node.quotas : few).map((q) => h('div.card', { 'data-key': quotaKey(q) },
    h('h3.clip', { title: `${q.resource} in ${q.flavor}` }, q.resource, ' ', h('span.quiet', q.flavor)),
    figures(node, q), draw(series.has(quotaKey(q)) && usageChart(series.get(quotaKey(q))))));
  return h('section', { id: 'cards', 'aria-label': 'Usage and waiting' },
    h('div.cards',
      h('div.card', h('h3', 'Jobs'),
        h('p.figures', h('b.waiting', count(node.pending)), ' waiting ', h('b.used', count(node.reserving)), ' with quota'),
        h('p.badges',
          node.blocked > 0 && shortcut('bad', 'other', `${count(node.blocked)} blocked`, whyBlocked(node)),
          node.idle > 0 && shortcut('idle', 'holding', `${count(node.idle)} not running`, 'Jobs that hold quota and do not run'),
          preemptions?.total > 0 && !view.match && shortcut('bad', 'preemptions', plural(preemptions.total, 'preemption'), 'Up to this moment')),
        draw(times && jobsChart(timeline))),
      quotaCards[0], budgetCards(node, now), quotaCards.slice(1)),
    h('div.beneath', times && legend(timeline),
      node.quotas.length > few.length && h('a', { ...leads({ quotas: view.quotas ? '' : 'all' }), 'data-key': 'quotas' },
        view.quotas ? 'Show fewer quotas' : `Show all ${count(node.quotas.length)} quotas`)));
}

// A cohort has no lists of jobs, so there a shortcut leads to its queues.
const shortcut = (tone, list, text, title) => h(`button.badge.${tone}`, { type: 'button', title, 'data-list': list, 'data-key': list }, text);

document.addEventListener('click', ({ target }) => {
  const list = target.dataset?.list && (document.getElementById(target.dataset.list) ?? document.getElementById('members'));
  if (!list) return;
  list.tabIndex = -1;
  list.focus({ preventScroll: true });
  list.scrollIntoView();
});

function figures(node, q) {
  const text = (value) => amount(value, q.resource);
  return [
    h('p.figures', { title: q.most > q.nominal && `With borrowing, it could use ${text(q.most)}` }, h('b.used', text(q.used)), ` of ${text(q.nominal)}`),
    h('p.badges', remarks(node, q).map(([tone, value, words, title]) => h(`span.badge.${tone}`, { title }, `${text(value)} ${words}`))),
  ];
}

const some = (values) => values.some((value) => value > 0);

const legend = ({ usage, preemptions, blocked }) => h('p.legend', h('span', 'The charts cover the whole log.'),
  h('span.key.nominal', 'nominal quota'),
  usage.some((s) => s.used.some((used, i) => used > s.nominal[i])) && h('span.key.borrowed', 'borrowed'),
  usage.some((s) => some(s.lent)) && h('span.key.lent', 'lent'),
  some(blocked) && h('span.key.blocked', 'blocked'),
  some(preemptions) && h('span.key.preemption', 'preemption'));

const jobsChart = ({ pending, reserving, blocked, preemptions }) => ({
  id: 'jobs', label: 'Jobs', format: count, marks: preemptions,
  layers: [{ values: pending, area: 'waiting', line: 'waiting' }, { values: reserving, line: 'used' }, ...(some(blocked) ? [{ values: blocked, line: 'bad' }] : [])],
  read: (i) => `${count(pending[i])} waiting, ${count(reserving[i])} with quota${blocked[i] ? `, ${count(blocked[i])} blocked` : ''}`,
});

function usageChart(s) {
  const format = (value) => amount(value, s.resource);
  return {
    id: quotaKey(s), label: `Use of ${s.resource} in ${s.flavor}`, format, marks: s.preemptions,
    // Each area shows where the later ones leave it uncovered.
    layers: [
      { values: s.used.map((used, i) => used + s.lent[i]), area: 'lent' },
      { values: s.used, area: 'borrowed' },
      { values: s.used.map((used, i) => Math.min(used, s.nominal[i])), area: 'used' },
      { values: s.nominal, line: 'nominal' },
    ],
    read: (i) => `${format(s.used[i])} of ${format(s.nominal[i])}${s.lent[i] ? `, ${format(s.lent[i])} lent` : ''}`,
  };
}
