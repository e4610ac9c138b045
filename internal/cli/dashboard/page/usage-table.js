// A report's rows, sorted by any column.

import { h, svg } from './dom.js';
import { count } from './format.js';
import { offsetOf, pageSize, pager } from './parts.js';
import { hoursUpTo, percent, unitOf, wait } from './usage-figures.js';
import { link, view } from './view.js';

const groupTitles = {
  clusterqueue: 'Team', user: 'User', cohort: 'Cohort', namespace: 'Namespace', localqueue: 'LocalQueue', flavor: 'Flavor', day: 'Day',
};
export const groupTitle = (column) => (Object.hasOwn(groupTitles, column) ? groupTitles[column] : column.replace('label:', 'Label '));

function name(column, key) {
  if (!key) return h('span.quiet', column === 'user' ? 'unknown' : 'none');
  const label = h('span', { title: key }, key);
  return column === 'clusterqueue' && !view.team ? link({ team: key, by: 'user', rows: '' }, label) : label;
}

function bar({ hours, borrowedHours = 0 }, largest) {
  const width = (value) => `${((100 * value) / (largest || 1)).toFixed(2)}%`;
  return svg('svg.meter', { 'aria-hidden': 'true' },
    svg('rect.used', { width: width(Math.max(0, hours - borrowedHours)), height: '100%' }),
    svg('rect.borrowed', { x: width(Math.max(0, hours - borrowedHours)), width: width(borrowedHours), height: '100%' }));
}

// A column is {id, title, hint, value(row), cell(row), named}. One that no row has a figure for is left out.
function columnsOf({ by, rows }) {
  const largest = rows.reduce((most, row) => Math.max(most, row.hours), 0);
  const hours = hoursUpTo(largest);
  const figure = (id, title, write, hint) => ({ id, title, hint, value: (row) => row[id], cell: (row) => write(row[id]) });
  return [
    ...by.map((id, i) => ({ id, title: groupTitle(id), named: true, value: (row) => row.keys[i], cell: (row) => name(id, row.keys[i]) })),
    { ...figure('hours', unitOf(rows[0]), hours, 'Quota that was held'), cell: (row) => h('span.held', bar(row, largest), h('b', hours(row.hours))) },
    figure('shareOfNominal', 'Of quota', percent, 'The hours as a share of the nominal quota'),
    figure('borrowedHours', 'Borrowed', hours, 'Hours beyond the nominal quota'),
    figure('lentHours', 'Lent', hours, 'Hours of the nominal quota that others used'),
    figure('preemptedHours', 'Preempted', hours, 'Hours lost to preemption'),
    figure('idleHours', 'Not running', hours, 'Hours held by work that was not running'),
    figure('jobs', 'Jobs', count),
    figure('waiting', 'Waiting', count, 'Jobs that still waited at the end of the period'),
    figure('medianWaitSeconds', 'Median wait', wait, 'Half of the waits were no longer'),
    figure('p95WaitSeconds', 'p95', wait, '95% of the waits were no longer'),
    figure('longestWaitSeconds', 'Longest', wait, 'The longest wait'),
  ].filter((column) => rows.some((row) => column.value(row) !== undefined));
}

const collator = new Intl.Collator('en', { numeric: true });

// Rows with no figure come last, in either direction.
function sorted(rows, { value, named }, falling) {
  const compare = named ? collator.compare : (a, b) => a - b;
  const [known, unknown] = [rows.filter((row) => value(row) !== undefined), rows.filter((row) => value(row) === undefined)];
  return [...known.sort((a, b) => (falling ? -1 : 1) * compare(value(a), value(b))), ...unknown];
}

export function reportTable(report) {
  const columns = columnsOf(report);
  const orderOf = (text) => ({ column: columns.find((c) => c.id === text?.replace(/^-/, '')), falling: text?.startsWith('-') });
  const order = orderOf(view.sort).column ? orderOf(view.sort) : orderOf(report.by[0] === 'day' ? 'day' : '-hours');
  const heading = (column) => {
    const current = column === order.column;
    const next = `${(current ? !order.falling : !column.named) ? '-' : ''}${column.id}`;
    return h('th', { scope: 'col', class: column.named ? 'name' : 'number', 'aria-sort': current && (order.falling ? 'descending' : 'ascending') },
      h('button', { type: 'button', title: column.hint, 'data-go': new URLSearchParams({ sort: next, rows: '' }) }, column.title));
  };
  const cell = (row, column) => (column.named ? h('th.name', { scope: 'row' }, column.cell(row))
    : h('td.number', { class: !column.value(row) && 'quiet' }, column.cell(row)));
  const offset = offsetOf(view.rows, report.rows.length);
  return [
    h('div.table', { tabindex: 0, role: 'region', 'aria-label': 'Usage' }, h('table',
      h('thead', h('tr', columns.map(heading))),
      h('tbody', sorted(report.rows, order.column, order.falling).slice(offset, offset + pageSize)
        .map((row) => h('tr', columns.map((column) => cell(row, column))))))),
    pager('rows', report.rows.length),
  ];
}
