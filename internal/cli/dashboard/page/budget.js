// A card for each resource of a ClusterQueue's budget.

import { h } from './dom.js';
import { amount, between, stamp } from './format.js';
import { meter } from './usagebar.js';

const periods = new Map([['Day', 'today'], ['Week', 'this week'], ['Month', 'this month']]);

const hours = (value) => amount(value, 'hours');
const unit = (r) => (r.unit ? `${r.unit}-hours` : 'hours');

export const budgetCards = ({ budget }, now) => budget?.resources?.map((r) => h('div.card.budget', { 'data-key': `budget ${r.resource}` },
  h('h3.clip', { title: `The budget of QueuePolicy ${budget.policy}` }, `Budget ${periods.get(budget.period) ?? ''} `, h('span.quiet', r.resource)),
  h('p.figures', h(r.spent ? 'b.bad' : 'b.used', hours(r.used)), ` of ${hours(r.hours)} ${unit(r)}`),
  h('p.badges', r.spent ? h('span.badge.bad', 'Spent') : r.runsOut && h('span.badge.borrowed', `Runs out in ${between(now, r.runsOut)}`)),
  meter({ nominal: r.hours, used: r.used }),
  h('p.quiet', r.spent ? `Until it is renewed, new jobs ${budget.whenSpent === 'Scavenge' ? 'run only on quota that others leave unused' : 'wait'}.`
    : `${hours(r.left)} ${unit(r)} are left.`),
  h('p.quiet', `It is renewed in ${between(now, budget.end)}, at `, h('time', `${stamp(budget.end).slice(0, 16)} UTC.`))));
