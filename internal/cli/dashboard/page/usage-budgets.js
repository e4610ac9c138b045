// The budgets of the ClusterQueues. Each has a period of its own, whatever the view's is.

import { h, svg } from './dom.js';
import { queueLink } from './parts.js';
import { gpusFirst, hoursUpTo, percent, unitOf } from './usage-figures.js';
import { dayAt, nameDay, nameTime } from './usage-period.js';
import { save } from './usage-share.js';

const whenSpent = { Hold: 'Spent: new jobs wait', Scavenge: 'Spent: only spare quota' };

const shareOf = ({ used, hours }) => (hours > 0 ? used / hours : 1);

function card({ queue, budget, resource, unit, hours, used, left, spent, runsOut }, now, zone) {
  const write = (value) => hoursUpTo(value)(value).replace(/\.0+$/, '');
  const share = shareOf({ used, hours });
  const first = nameDay(dayAt(budget.start, budget.timeZone || 'UTC'));
  const elapsed = (Date.parse(now) - Date.parse(budget.start)) / (Date.parse(budget.end) - Date.parse(budget.start));
  const [tone, verdict] = spent ? ['bad', whenSpent[budget.whenSpent]] : runsOut ? ['borrowed', `Runs out ${nameTime(runsOut, zone)}`] : ['used'];
  return h('li.card', { class: tone },
    h('div.heading', h('h3.clip', queueLink(queue)), verdict && h('span.badge', verdict)),
    h('p', h('b', write(used)), ` of ${write(hours)} ${unitOf({ resource, unit })} since ${first} (${percent(share)})`),
    svg('svg.spending', { 'aria-hidden': 'true' },
      svg('rect', { width: `${(100 * Math.min(1, share)).toFixed(2)}%`, height: '100%' }),
      svg('rect.elapsed', { x: `${(100 * elapsed).toFixed(2)}%`, width: 2, height: '100%' })),
    h('small.quiet', `${write(left)} left · renews ${nameTime(budget.end, zone)}`));
}

let all = []; // those on the page

export function budgets(queues, team, zone) {
  all = (queues.clusterQueues ?? []).filter(({ name, budget }) => budget && (!team || name === team))
    .flatMap(({ name, budget }) => (budget.resources ?? []).map((resource) => ({ queue: name, budget, ...resource })))
    .sort((a, b) => shareOf(b) - shareOf(a) || gpusFirst(a, b));
  return all.length > 0 && h('section', { id: 'budgets' },
    h('div.heading', h('h2', 'Budgets now'), h('button', { id: 'budgets-csv', type: 'button' }, 'Budgets as CSV')),
    h('ul', all.map((budget) => card(budget, queues.at.time, zone))),
    h('small.quiet', 'The mark on a bar is how much of the budget’s period has passed.'));
}

// Kubernetes' names need no quotes and begin no formula. A log from a stranger may hold others, which are changed.
const cell = (value) => String(value ?? '').replace(/^[^\w]|[^\w./:+-]/g, '_');

document.addEventListener('click', ({ target }) => {
  if (target.id !== 'budgets-csv') return;
  const rows = all.map(({ queue, budget, resource, unit, hours, used, left }) =>
    [queue, resource, hours, used, left, unit, budget.period, budget.start, budget.end].map(cell).join());
  save(new Blob([['clusterqueue,resource,budget_hours,used_hours,left_hours,unit,period,since,until', ...rows, ''].join('\n')]), 'budgets.csv');
});
