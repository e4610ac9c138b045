// The nodes of flavors that have a Topology: a box for each domain above the leaves, and in it a bar for each leaf.

import { h, svg } from './dom.js';
import { amount, brief, count, plural } from './format.js';
import { empty, offsetOf, pager, pageSize } from './parts.js';
import { view } from './view.js';

// A Topology of one level has all its leaves in one box.
const mostLeaves = 128;
const [barWidth, barHeight] = [12, 28];

export const racks = (flavors) => flavors.map((t) => {
  const boxes = new Map();
  for (const leaf of t.leaves) {
    const path = leaf.path.split('/').slice(0, -1).join('/');
    if (!boxes.has(path)) boxes.set(path, []);
    boxes.get(path).push(leaf);
  }
  const offset = offsetOf(view.racks, boxes.size);
  return h('section.list.nodes',
    h('div.heading', h('h2', `Nodes of ${t.flavor} `, h('span.quiet', `by ${brief(t.resource)}`)), pager('racks', boxes.size)),
    boxes.size === 0 ? empty('No node of this flavor is ready.')
      : h('div.racks', [...boxes].slice(offset, offset + pageSize).map(([path, leaves]) => box(path, leaves, t.resource))),
    t.unlabelled > 0 && h('p.more', `Left out for lack of a level’s label: ${plural(t.unlabelled, 'node')}.`));
});

const free = (leaf) => Math.max(leaf.allocatable - leaf.placed - leaf.unqueued, 0);

function box(path, leaves, resource) {
  const total = (part) => amount(leaves.reduce((sum, leaf) => sum + part(leaf), 0), resource);
  return h('div.rack', h('h3.clip', { title: path }, path || 'All'),
    h('p.quiet', `${total(free)} of ${total((leaf) => leaf.allocatable)} free`),
    h('div.leaves', leaves.slice(0, mostLeaves).map((leaf) => bar(leaf, resource))),
    leaves.length > mostLeaves && h('p.quiet', `and ${count(leaves.length - mostLeaves)} more`));
}

function bar(leaf, resource) {
  const height = (value) => barHeight * Math.min(value / (leaf.allocatable || 1), 1);
  const [unqueued, both] = [height(leaf.unqueued), height(leaf.unqueued + leaf.placed)];
  const text = (value) => amount(value, resource);
  return svg('svg.leaf', { width: barWidth, height: barHeight, role: 'img' },
    svg('title', `${leaf.path}: ${text(leaf.placed)} placed, ${text(leaf.unqueued)} not queued, ${text(free(leaf))} free`),
    svg('rect.placed', { width: barWidth, y: barHeight - both, height: both }),
    svg('rect.unqueued', { width: barWidth, y: barHeight - unqueued, height: unqueued }));
}
