// Draws values over the log's time. Pointing at a chart reads it, and a click moves the page there.

import { h, svg } from './dom.js';
import { clock, day, plural, stamp } from './format.js';
import { go } from './view.js';

const [width, height] = [1000, 100];

// A value holds until the next sample. The last one is the present, and gets some width so that it shows.
function steps(values, top) {
  const y = (value) => (height * (1 - value / top)).toFixed(1);
  const x = (i) => Math.min((width * i) / (values.length - 1), 0.985 * width).toFixed(1);
  return values.map((value, i) => (i === 0 ? `M0 ${y(value)}` : value === values[i - 1] ? '' : `H${x(i)}V${y(value)}`)).join('') + `H${width}`;
}

// A layer is {values, area, line}, with the classes to draw them in. The cursor is a fraction of the width.
export function plot(layers, cursor) {
  const top = 1.05 * (peak(layers) || 1);
  return svg('svg.plot', { viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: 'none', 'aria-hidden': 'true' },
    layers.map((l) => l.area && svg(`path.area.${l.area}`, { d: `${steps(l.values, top)}V${height}H0Z` })),
    layers.map((l) => l.line && svg(`path.line.${l.line}`, { d: steps(l.values, top) })),
    cursor !== undefined && [
      svg('rect.future', { x: cursor * width, y: -2, width: (1 - cursor) * width + 5, height: height + 2 }),
      svg('path.cursor', { d: `M${cursor * width} 0V${height}` })]);
}

const peak = (layers) => Math.max(...layers.map((l) => Math.max(...l.values)));

// fraction is how far along the samples a time is. They are drawn evenly, though the last step may be short.
export function fraction(times, time) {
  const i = times.findLastIndex((sample) => sample <= time);
  if (i < 0 || i === times.length - 1) return i < 0 ? 0 : 1;
  const [from, to] = [Date.parse(times[i]), Date.parse(times[i + 1])];
  return (i + (Date.parse(time) - from) / (to - from)) / (times.length - 1);
}

export function ends(times) {
  const label = day(times[0]) === day(times.at(-1)) ? clock : (time) => stamp(time).slice(5, 16);
  return [label(times[0]), label(times.at(-1))];
}

const charts = new Map(); // what the pointer needs of each chart on the page, by its ID

export const forgetCharts = () => charts.clear();

// format(value) labels the axis, read(i) says what sample i holds, and marks counts the preemptions at each.
export function chart({ id, label, times, time, layers, format, read, marks }) {
  charts.set(id, { times, read, marks });
  const [first, last] = ends(times);
  const top = format(peak(layers));
  return h('figure.chart', { 'data-chart': id, role: 'img', 'aria-label': `${label} from ${first} to ${last}, on a scale to ${top}` },
    h('span.top', `Scale: ${top}`), markers(marks), plot(layers, time && fraction(times, time)),
    h('figcaption', h('span', first), h('span.reading'), h('span', last)));
}

const markers = (marks) => svg('svg.markers', marks.map((n, i) => n > 0
  && svg('svg', { x: `${((100 * i) / (marks.length - 1)).toFixed(1)}%` }, svg('path.marker', { d: 'M-4 0H4L0 7Z' }))));

// A sample is about a pixel wide, so the pointer takes a marked one that is this near.
const reach = 5;

function pointedAt(event) {
  const figure = event.target.closest?.('.chart');
  if (!figure) return null;
  const { times, read, marks } = charts.get(figure.dataset.chart);
  const box = figure.getBoundingClientRect();
  const pixels = box.width / (times.length - 1);
  const nearest = Math.round(Math.min(box.width, Math.max(0, event.clientX - box.left)) / pixels);
  const away = (sample) => Math.abs(sample - nearest) * pixels;
  const [i = nearest] = [...marks.keys()].filter((sample) => marks[sample] > 0 && away(sample) <= reach).sort((a, b) => away(a) - away(b));
  return { figure, time: times[i], text: [stamp(times[i]).slice(5), marks[i] && plural(marks[i], 'preemption'), read(i)].filter(Boolean).join(' · ') };
}

document.addEventListener('pointermove', (event) => {
  const point = pointedAt(event);
  if (point) point.figure.querySelector('.reading').textContent = point.text;
});
document.addEventListener('click', (event) => {
  const point = pointedAt(event);
  if (point) go({ at: point.time });
});
