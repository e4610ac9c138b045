// Bookings and Reservations, each as a bar on one time line that begins now.

import { h, svg } from './dom.js';
import { amounts, between, count, flavors, sentence, stamp } from './format.js';
import { ancestors, queuesBelow } from './hierarchy.js';
import { badge, jobLink, offsetOf, pager, pageSize, queueLink, table, unseenJob } from './parts.js';
import { link, toScope, view } from './view.js';

const [minute, hour, day] = [60e3, 3600e3, 86400e3];
const steps = [minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, 12 * hour, day, 2 * day, 7 * day, 30 * day, 365 * day];
const mostTicks = 5;

// entries has the bookings and Reservations of an answer as one list, the soonest first.
export function entries({ bookings = [], reservations = [] }) {
  const sortable = (e) => (e.start ? Date.parse(e.start) : Number.MAX_SAFE_INTEGER);
  return [...bookings.map((b) => ({ ...b, booked: true })), ...reservations].sort((a, b) => sortable(a) - sortable(b));
}

export const keeper = (e) => (!e.booked ? `Reservation ${e.name}` : e.job ? jobLink(e.job) : unseenJob());

export function when(e, now) {
  if (e.booked) return e.start ? `starts within ${between(now, e.start)}` : 'waits for work with no time limit';
  if (!e.inForce) return 'not in force';
  return Date.parse(e.start) > Date.parse(now) ? `starts in ${between(now, e.start)}` : `ends in ${between(now, e.end)}`;
}

// schedule shows all of a node's cohort tree, since what is kept anywhere in it can hold up the node's jobs.
export function schedule(node, queues, now) {
  const top = ancestors(node)[1] ?? node;
  const names = new Set(queuesBelow(top).map((q) => q.name));
  const holds = (n, cohort) => n.type !== 'queue' && (n.name === cohort || n.children.some((child) => holds(child, cohort)));
  const all = entries(queues).filter((e) => node.type === 'cluster' || names.has(e.clusterQueue) || (e.cohort && holds(top, e.cohort)));
  if (all.length === 0) return null;
  const offset = offsetOf(view.schedule, all.length);
  const shown = all.slice(offset, offset + pageSize);
  const scale = scaleOf(shown, Date.parse(now));
  return h('section.list', { id: 'schedule' },
    h('div.heading', h('h2', 'Booked and reserved ', h('span.quiet', count(all.length))), pager('schedule', all.length)),
    table([
      ['For', (e) => [keeper(e), h('small.quiet', place(e))], 'keeper'],
      ['Quota', (e) => [amounts(e.quota), h('small.quiet', flavors(e.quota))], 'amounts optional'],
      ['When', (e) => [when(e, now), e.shortfall ? h('small.bad', `short of ${amounts(e.shortfall)}`) : h('small.quiet', e.start && stamp(e.start))]],
      [axis(scale), (e) => (e.booked || e.inForce ? bar(e, scale) : h('span', { title: e.message }, badge('Inactive'), ' ', sentence(e.message))), 'wide'],
    ], shown));
}

const place = (e) => (e.cohort ? ['empty in ', link(toScope({ cohort: e.cohort }), e.cohort)] : e.clusterQueue && ['in ', queueLink(e.clusterQueue)]);

function scaleOf(all, from) {
  const times = all.filter((e) => e.booked || e.inForce).flatMap((e) => [e.start, e.end]).filter(Boolean).map(Date.parse);
  const span = 1.1 * (Math.max(from + 10 * minute, ...times) - from); // the margin shows a bar that has no end
  const step = steps.find((s) => span / s <= mostTicks) ?? Math.ceil(span / mostTicks / day) * day;
  const ticks = [];
  for (let at = Math.ceil(from / step) * step; at < from + span; at += step) ticks.push(at);
  return { ticks, step, at: (time) => Math.max(0, (100 * (time - from)) / span) };
}

const percent = (value) => `${value.toFixed(2)}%`;

function axis({ ticks, step, at }) {
  const label = (time) => {
    const text = new Date(time).toISOString();
    return step >= 365 * day ? text.slice(0, 7) : time % day === 0 ? text.slice(5, 10) : text.slice(11, 16);
  };
  return svg('svg.span', { role: 'img', 'aria-label': 'Time line, in UTC' }, svg('text', { y: '75%' }, 'now'),
    ticks.filter((t) => at(t) > 13 && at(t) < 94).map((t) => svg('text.tick', { x: percent(at(t)), y: '75%' }, label(t))));
}

function bar(e, { ticks, at }) {
  const [from, to] = [e.start ? at(Date.parse(e.start)) : 0, e.end ? at(Date.parse(e.end)) : 100];
  const title = e.start ? `From ${stamp(e.start)}${e.end ? ` until ${stamp(e.end)}` : ', with no time limit'}` : 'What comes free is kept';
  return svg('svg.span', { role: 'img' }, svg('title', title),
    ticks.map((t) => svg('line', { x1: percent(at(t)), x2: percent(at(t)), y2: '100%' })),
    svg(`rect.${e.booked ? 'waiting' : 'borrowed'}`, {
      class: !e.start && 'untimed', x: percent(from), width: percent(Math.max(to - from, 0.5)), y: '20%', height: '60%', rx: 3,
    }));
}
