// One card for the jobs of a scope, and one for each of its quotas: the moment above, all time below.

import { chart, forgetCharts } from './chart.js';
import { h } from './dom.js';
import { amount, count } from './format.js';
import { quotaKey } from './hierarchy.js';
import { link, view } from './view.js';

// More quotas than this would push the line off the screen, so they wait for a click.
const fewQuotas = 5;

// The timeline is absent while it loads. The time is absent at the present.
export function cards(node, timeline, time) {
  forgetCharts();
  const times = timeline?.times?.length > 1 ? timeline.times : null;
  const note = timeline ? (timeline.refusal?.message ?? 'No past to show.') : 'Reading the past…';
  const draw = (options) => (times && options ? chart({ ...options, times, time }) : h('p.chart-note', note));
  const series = new Map((timeline?.usage ?? []).map((s) => [quotaKey(s), s]));
  const quotas = view.quotas ? node.quotas : node.quotas.slice(0, fewQuotas);
  return h('section', { id: 'cards', 'aria-label': 'Usage and waiting' },
    h('div.cards',
      h('div.card', h('h3', 'Jobs'),
        h('p.figures', h('b.waiting', count(node.pending)), ' waiting ', h('b.used', count(node.reserving)), ' with quota'),
        draw(times && jobsChart(timeline))),
      quotas.map((q) => h('div.card',
        h('h3.clip', { title: `${q.resource} in ${q.flavor}` }, q.resource, ' ', h('span.quiet', q.flavor)),
        figures(q), draw(series.has(quotaKey(q)) && usageChart(series.get(quotaKey(q))))))),
    node.quotas.length > fewQuotas && h('p.more',
      view.quotas ? link({ quotas: '' }, 'Show fewer quotas') : link({ quotas: 'all' }, `Show all ${count(node.quotas.length)} quotas`)));
}

function figures(q) {
  const text = (value) => amount(value, q.resource);
  return h('p.figures', { title: q.most > q.nominal && `With borrowing, it could use ${text(q.most)}` },
    h('b.used', text(q.used)), ` of ${text(q.nominal)} `, q.borrowed > 0 && h('span.badge.borrowed', `${text(q.borrowed)} borrowed`));
}

const jobsChart = ({ pending, reserving }) => ({
  id: 'jobs', label: 'Jobs', format: count,
  layers: [{ values: pending, area: 'waiting', line: 'waiting' }, { values: reserving, line: 'used' }],
  read: (i) => `${count(pending[i])} waiting, ${count(reserving[i])} with quota`,
});

function usageChart(s) {
  const format = (value) => amount(value, s.resource);
  return {
    id: quotaKey(s), label: `Use of ${s.resource} in ${s.flavor}`, format,
    // What is borrowed is the part of the first area that the second leaves uncovered.
    layers: [
      { values: s.used, area: 'borrowed' },
      { values: s.used.map((used, i) => Math.min(used, s.nominal[i])), area: 'used' },
      { values: s.nominal, line: 'nominal' },
    ],
    read: (i) => `${format(s.used[i])} of ${format(s.nominal[i])}`,
  };
}
