// Draws values over the log's time. Pointing at a chart reads it, and a click moves the page there.

import { h, svg } from './dom.js';
import { clock, day, stamp } from './format.js';
import { go } from './view.js';

const [width, height] = [1000, 100];

// A value holds until the next sample.
function steps(values, top) {
  const y = (value) => (height * (1 - value / top)).toFixed(1);
  const x = (i) => ((width * i) / (values.length - 1)).toFixed(1);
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

// format(value) labels the axis, and read(i) says what sample i holds.
export function chart({ id, label, times, time, layers, format, read }) {
  charts.set(id, { times, read });
  const [first, last] = ends(times);
  const top = format(peak(layers));
  return h('figure.chart', { 'data-chart': id, role: 'img', 'aria-label': `${label} from ${first} to ${last}, on a scale to ${top}` },
    h('span.top', top), plot(layers, time && fraction(times, time)),
    h('figcaption', h('span', first), h('span.reading'), h('span', last)));
}

function pointedAt(event) {
  const figure = event.target.closest?.('.chart');
  if (!figure) return null;
  const { times, read } = charts.get(figure.dataset.chart);
  const box = figure.getBoundingClientRect();
  const i = Math.round((times.length - 1) * Math.min(1, Math.max(0, (event.clientX - box.left) / box.width)));
  return { figure, time: times[i], text: `${stamp(times[i]).slice(5)} · ${read(i)}` };
}

document.addEventListener('pointermove', (event) => {
  const point = pointedAt(event);
  if (point) point.figure.querySelector('.reading').textContent = point.text;
});
document.addEventListener('click', (event) => {
  const point = pointedAt(event);
  if (point) go({ at: point.time });
});
