// Draws a report by day. The pointer and the arrow keys read a day, and a click or Enter shows only that day.

import { h, svg } from './dom.js';
import { hoursUpTo, unitOf } from './usage-figures.js';
import { addDays, countDays, nameDay } from './usage-period.js';
import { go } from './view.js';

// A longer period is cut to the days that have figures. Totals are kept for little longer.
const maxDays = 400;
const height = 100;

let days = []; // those on the page
let chosen; // the day that is being read

function daysOf(rows, { from, to }) {
  if (countDays(from, to) > maxDays) [from, to] = [rows[0].keys[0], rows.at(-1).keys[0]];
  const byDay = new Map(rows.map((row) => [row.keys[0], row]));
  return Array.from({ length: countDays(from, to) }, (_, i) => addDays(from, i)).map((day) => ({ day, ...byDay.get(day) }));
}

// roundUp gives 1, 2, 3, 4, 5, 6 or 8 times a power of ten, or one and a half.
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(value));
  return power * [1, 1.5, 2, 3, 4, 5, 6, 8, 10].find((step) => step * power >= value * (1 - 1e-9));
}

export function dayChart(rows, period) {
  if (rows.length === 0) return null;
  const peak = Math.max(...rows.map((row) => Math.max(row.hours, row.nominalHours)));
  const [top, hours, unit] = [roundUp(peak || 1), hoursUpTo(peak), unitOf(rows[0])];
  const read = (d) => (d.hours === undefined ? 'no figures' : [
    `${hours(d.hours)} ${unit}`, d.borrowedHours > 0 && `${hours(d.borrowedHours)} borrowed`, `${hours(d.nominalHours)} of quota`,
  ].filter(Boolean).join(', '));
  days = daysOf(rows, period).map((d) => ({ ...d, text: `${nameDay(d.day, { weekday: 'short' })}: ${read(d)}` }));

  const y = (value) => height * (1 - value / top);
  const bar = (style, i, from, to) => to > from && svg(`rect.${style}`, { x: i + 0.12, width: 0.76, y: y(to), height: y(from) - y(to) });
  const own = (d) => d.hours - (d.borrowedHours ?? 0);
  const quota = days.map((d, i) => (d.nominalHours ? `${days[i - 1]?.nominalHours ? 'V' : `M${i} `}${y(d.nominalHours)}H${i + 1}` : ''));
  const every = days.length <= 7 ? 1 : 7 * Math.ceil(days.length / 35);
  const at = days.findIndex((d) => d.day === chosen);
  return h('section.card', { id: 'by-day' },
    h('div.heading', h('h2', `${unit} by day`),
      h('span.keys', h('span.key.used', 'own quota'), h('span.key.borrowed', 'borrowed'), h('span.key.quota', 'nominal quota'))),
    h('div.days', { tabindex: 0, role: 'group', 'aria-label': `Chart of ${unit} by day. The arrow keys read the days.` },
      h('div.scale', { 'aria-hidden': 'true' }, [top, top / 2, 0].map((value) => h('span', value.toLocaleString('en-US', { maximumSignificantDigits: 3 })))),
      svg('svg.bars', { viewBox: `0 0 ${days.length} ${height}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
        svg('rect.chosen', { x: Math.max(at, 0), width: at < 0 ? 0 : 1, height }),
        svg('path.rule', { d: [0, height / 2, height].map((level) => `M0 ${level}H${days.length}`).join('') }),
        days.map((d, i) => [bar('used', i, 0, own(d)), bar('borrowed', i, own(d), d.hours)]),
        svg('path.line.nominal', { d: quota.join('') })),
      svg('svg.ticks', { 'aria-hidden': 'true' }, days.map((d, i) => i % every === 0
        && svg('text', { x: `${(100 * (i + 0.5)) / days.length}%`, y: 14 }, nameDay(d.day))))),
    h('p.readout', { role: 'status' }, days[at]?.text ?? h('span.quiet', 'Point at a day, or use the arrow keys, to read it')));
}

function choose(i) {
  const at = Math.max(0, Math.min(days.length - 1, i));
  if (days[at].day === chosen) return;
  chosen = days[at].day;
  const mark = document.querySelector('#by-day .chosen');
  mark.setAttribute('x', at);
  mark.setAttribute('width', 1);
  document.querySelector('#by-day .readout').textContent = days[at].text;
}

function showChosen() {
  if (days.find((d) => d.day === chosen)?.hours !== undefined) go({ period: '', from: chosen, to: chosen, rows: '' });
}

function point({ target, clientX }) {
  const box = target.closest?.('#by-day .bars')?.getBoundingClientRect();
  if (box) choose(Math.floor((days.length * (clientX - box.left)) / box.width));
  return Boolean(box);
}

document.addEventListener('pointermove', point);
document.addEventListener('click', (event) => point(event) && event.pointerType !== 'touch' && showChosen()); // a finger cannot hover
document.addEventListener('keydown', (event) => {
  if (!event.target.matches('#by-day .days') || event.altKey || event.metaKey) return;
  const at = days.findIndex((d) => d.day === chosen);
  const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: days.length }[event.key];
  if (event.key === 'Enter') showChosen();
  if (to === undefined) return;
  event.preventDefault();
  choose(to);
});
