// The usage view: the report of a period, and the budgets.

import { address, orRefusal } from './api.js';
import { $, h } from './dom.js';
import { plain } from './failure.js';
import { brief, plural } from './format.js';
import { empty } from './parts.js';
import { budgets } from './usage-budgets.js';
import { dayChart } from './usage-chart.js';
import { gpusFirst, hoursUpTo, percent, unitOf, wait } from './usage-figures.js';
import { addDays, namePeriod, periodOf, presets, withLocalTimes } from './usage-period.js';
import { shareButtons } from './usage-share.js';
import { groupTitle, reportTable } from './usage-table.js';
import { go, leads, link, view } from './view.js';

const groupings = ['clusterqueue', 'user', 'clusterqueue,user', 'cohort', 'namespace', 'localqueue', 'flavor', 'day'];

async function gather(ask, wanted) {
  const queues = await ask('queues', {});
  const period = periodOf(wanted, queues.at.time);
  const data = { queues, period, by: wanted.by ?? groupings[0], problem: period.problem };
  if (data.problem) return data;
  const scope = { since: period.from, until: period.to < period.today && addDays(period.to, 1), timeZone: period.zone, clusterQueue: wanted.team };
  const totals = await orRefusal(ask('report', scope));
  if (totals.refusal) return { ...data, problem: plain(totals.refusal) };
  const resources = totals.rows.toSorted(gpusFirst);
  const total = resources.find((row) => row.resource === wanted.resource) ?? resources[0];
  const question = { ...scope, resource: total?.resource, by: data.by };
  return {
    ...data, totals, resources, total, question,
    days: total && await ask('report', { ...question, by: 'day' }),
    groups: total && await orRefusal(ask('report', question)),
  };
}

// A choice is [title, changes, whether it is the current one].
const choices = (id, label, list) => h('div.choices', { id, role: 'group', 'aria-label': label },
  list.map(([title, changes, current]) => h('a', { ...leads({ ...changes, rows: '' }), 'aria-current': current && 'true' }, title)));

let filled; // the days in the form

function periodControls({ from, to, preset }) {
  // A field that was typed in ignores its value attribute until it is reset.
  if (filled !== from + to) $('#dates')?.reset();
  filled = from + to;
  const field = (label, name, value) => h('label', h('span.quiet', label), h('input', { type: 'date', name, value, required: '' }));
  return [
    choices('periods', 'Period', presets.map((p) => [p.title, { period: p.id, from: '', to: '' }, p === preset])),
    h('form', { id: 'dates' }, field('From', 'from', from), field('To', 'to', to), h('button', 'Show')),
  ];
}

function resourceChoices({ resources = [], total }) {
  const ambiguous = new Set(resources.map((row) => brief(row.resource))).size < resources.length;
  return resources.length > 1 && choices('resources', 'Resource',
    resources.map(({ resource }) => [ambiguous ? resource : brief(resource), { resource }, resource === total.resource]));
}

function summary(total) {
  const hours = hoursUpTo(total.hours);
  const tile = (tone, title, figure, detail) => h('li.card', { class: tone }, h('h3', title), h('b', figure), h('small.quiet', detail));
  const part = (tone, title, value) => value !== undefined
    && tile(value > 0 && tone, title, hours(value), total.hours > 0 && `${percent(value / total.hours)} of the hours`);
  const ofQuota = total.shareOfNominal === undefined ? '' : `${percent(total.shareOfNominal)} of quota · `;
  return h('ul', { id: 'summary' },
    tile('used', unitOf(total), hours(total.hours), ofQuota + plural(total.jobs, 'job')),
    part('borrowed', 'Borrowed', total.borrowedHours),
    view.team && total.lentHours !== undefined && tile(total.lentHours > 0 && 'lent', 'Lent', hours(total.lentHours), 'used by other teams'),
    part('bad', 'Lost to preemption', total.preemptedHours),
    part('idle', 'Held, not running', total.idleHours),
    tile('waiting', 'Median wait', wait(total.medianWaitSeconds), `p95 ${wait(total.p95WaitSeconds)} · longest ${wait(total.longestWaitSeconds)}`));
}

function breakdown({ by, totals, groups }) {
  const offered = [...groupings, ...(totals.labelKeys ?? []).map((key) => `label:${key}`)];
  const title = (columns) => columns.split(',').map(groupTitle).join(' and ').replace('and User', 'and user');
  return h('section', { id: 'breakdown' },
    choices('groupings', 'Group by', offered.map((columns) => [title(columns), { by: columns }, columns === by])),
    groups.refusal ? empty(plain(groups.refusal)) : groups.rows.length ? reportTable(groups) : empty('There are no rows.'));
}

function draw(data) {
  const { period, problem, totals, total, days, groups, question } = data;
  const { from, to, zone } = period;
  const csv = groups?.rows && {
    address: address('report', { ...question, format: 'csv' }),
    name: `${['usage', view.team, brief(total.resource), data.by, from, to].filter(Boolean).join('_').replace(/[^\w.-]+/g, '-')}.csv`,
  };
  const notes = [...new Set([totals, groups].flatMap((report) => report?.notes ?? []))];
  return h('div', { id: 'usage' },
    h('div.heading',
      h('div.title',
        h('h1', view.team ? [h('span.above', link({ team: '', by: '', rows: '' }, 'Usage'), ' / '), view.team] : 'Usage'),
        h('p.quiet', !period.problem && `${namePeriod(period)}${to >= period.today ? ', so far' : ''} · `, `days in ${zone}`,
          period.foreign && [' · ', link({ zone: '' }, 'use my time zone')])),
      shareButtons(csv, { period: '', from, to, zone, resource: total?.resource })),
    h('div.controls', periodControls(period), resourceChoices(data)),
    h('div.notes', notes.map((note) => h('p.notice', withLocalTimes(note, zone)))),
    h('div.report',
      total ? [summary(total), dayChart(days.rows, period), breakdown(data)] : empty(problem ?? 'Nothing held quota or waited in this period.')),
    budgets(data.queues, view.team, zone));
}

document.addEventListener('submit', (event) => {
  if (event.target.id !== 'dates') return;
  event.preventDefault();
  go({ ...Object.fromEntries(new FormData(event.target)), period: '', rows: '' });
});

export const usagePage = { id: 'usage', title: 'Usage', refreshMs: 15_000, gather, draw };
