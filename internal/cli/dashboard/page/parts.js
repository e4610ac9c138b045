// Small pieces that several panels use.

import { h, svg } from './dom.js';
import { count } from './format.js';
import { leads, link, toJob, toScope, view } from './view.js';

const tones = {
  Waiting: 'waiting', Preempting: 'waiting', QuotaReserved: 'used', Starting: 'used', Running: 'good',
  Stopping: 'borrowed', NeverFits: 'bad', Blocked: 'bad', Stuck: 'bad', Inactive: 'bad',
};

export const badge = (status) => h('span.badge', { class: Object.hasOwn(tones, status) && tones[status] }, status);
export const empty = (...text) => h('p.empty', text);
export const queueLink = (queue) => link(toScope({ queue }), queue);
export const isSelected = (job) => ['namespace', 'kind', 'name'].every((field) => job[field] === view[field]);

export const jobLink = (job) =>
  h('a.job', { ...leads(toJob(job)), title: `${job.kind} ${job.namespace}/${job.name}` }, h('span.quiet', job.namespace, '/'), job.name);

// meter draws use within the nominal quota, then use beyond it.
export function meter({ nominal, used, borrowed }) {
  const percent = (value) => `${((100 * value) / (Math.max(nominal, used) || 1)).toFixed(2)}%`;
  return svg('svg.meter', { 'aria-hidden': 'true' },
    svg('rect.used', { width: percent(used - borrowed), height: '100%' }),
    svg('rect.borrowed', { x: percent(used - borrowed), width: percent(borrowed), height: '100%' }));
}

// A column is [heading, cell(row), class]. Those that are false are left out.
export function table(columns, rows, selected = () => false) {
  const shown = columns.filter(Boolean);
  return h('div.table', h('table',
    h('thead', h('tr', shown.map(([heading, , style]) => h('th', { scope: 'col', class: style }, heading)))),
    h('tbody', rows.map((row) => h('tr', { 'aria-current': selected(row) && 'true' },
      shown.map(([, cell, style]) => h('td', { class: style }, cell(row))))))));
}

export const pageSize = 20;

// offsetOf is where a page begins. The view has its number, which may be beyond a list that has shrunk.
export function offsetOf(page, total = 2 ** 30) {
  const last = Math.ceil(total / pageSize);
  return pageSize * (Math.max(1, Math.min(parseInt(page, 10) || 1, last)) - 1);
}

export function pager(field, total) {
  if (total <= pageSize) return null;
  const offset = offsetOf(view[field], total);
  const [page, last] = [offset / pageSize + 1, Math.ceil(total / pageSize)];
  const button = (label, text, to) => h('button', {
    type: 'button', 'aria-label': label, title: label, disabled: (to === page || to < 1 || to > last) && '', 'data-go': `${field}=${to}`,
  }, text);
  return h('span.pager', h('span.quiet', `${count(offset + 1)}–${count(Math.min(total, offset + pageSize))} of ${count(total)}`),
    button('First page', '«', 1), button('Previous page', '‹', page - 1), button('Next page', '›', page + 1), button('Last page', '»', last));
}
