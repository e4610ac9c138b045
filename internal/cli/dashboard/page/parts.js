// Small pieces that several panels use.

import { h } from './dom.js';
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
export const jobKey = (job) => `${job.kind} ${job.namespace}/${job.name}`;
export const unseenJob = () => h('span.quiet', 'a job that you may not see');

// A long namespace is cut short, so that the job's name always shows.
export const jobLink = (job) =>
  h('a.job', { ...leads(toJob(job)), title: jobKey(job) }, h('span.namespace.quiet', job.namespace), h('span.quiet', '/'), job.name);

// A column is [heading, cell(row), class]. Those that are false are left out, and so are optional ones if there is little room.
// With key(row), a row stays the same element when others come and go.
export function table(columns, rows, { selected, key } = {}) {
  const shown = columns.filter(Boolean);
  return h('div.table', h('table',
    h('thead', h('tr', shown.map(([heading, , style]) => h('th', { scope: 'col', class: style }, heading)))),
    h('tbody', rows.map((row) => h('tr', { 'aria-current': selected?.(row) && 'true', 'data-key': key?.(row) },
      shown.map(([, cell, style]) => h('td', { class: style }, cell(row))))))));
}

export const pageSize = 20;

// offsetOf is where a page begins. The view has its number, which may be beyond a list that has shrunk.
export function offsetOf(page, total = 2 ** 30) {
  const last = Math.ceil(total / pageSize);
  return pageSize * (Math.max(1, Math.min(parseInt(page, 10) || 1, last)) - 1);
}

// gatherPage asks for one page of a list. The list's length comes with it, and may show that the page is beyond its end.
export async function gatherPage(ask, topic, parameters, page) {
  const from = (offset) => ask(topic, { ...parameters, offset, limit: pageSize });
  const answer = await from(offsetOf(page));
  return offsetOf(page, answer.total) === offsetOf(page) ? answer : from(offsetOf(page, answer.total));
}

export function pager(field, total) {
  if (total <= pageSize) return null;
  const offset = offsetOf(view[field], total);
  const [page, last] = [offset / pageSize + 1, Math.ceil(total / pageSize)];
  const button = (label, text, to) => h('button', { // a button that is really disabled would lose the focus
    type: 'button', 'aria-label': label, title: label, 'aria-disabled': (to === page || to < 1 || to > last) && 'true', 'data-go': `${field}=${to}`,
  }, text);
  return h('span.pager', { 'data-key': 'pager' }, h('span.quiet', `${count(offset + 1)}–${count(Math.min(total, offset + pageSize))} of ${count(total)}`),
    button('First page', '«', 1), button('Previous page', '‹', page - 1), button('Next page', '›', page + 1), button('Last page', '»', last));
}
