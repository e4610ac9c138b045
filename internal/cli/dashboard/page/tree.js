// The quota tree. It is one stop for Tab, and the arrow keys move within it.

import { $, h, show } from './dom.js';
import { count } from './format.js';
import { ancestors, queuesBelow } from './hierarchy.js';
import { badge, empty } from './parts.js';
import { usage } from './usagebar.js';
import { leads, toScope, view } from './view.js';

// With more queues than this, cohorts begin closed, and the tree is no overview.
export const manyQueues = 40;

const opened = new Map(); // by ID, where the default does not hold
let tree;
let selected;

export function showTree(next) {
  tree = next;
  const before = selected?.id;
  selected = tree?.select(view);
  const moved = selected && selected.id !== before;
  if (moved) ancestors(selected).forEach((n) => opened.set(n.id, true));
  draw();
  if (moved) $('#tree [aria-selected=true]')?.scrollIntoView({ block: 'nearest' });
}

function draw() {
  if (!tree) return show($('#tree'));
  const filter = $('#filter').value.trim().toLowerCase();
  const few = queuesBelow(tree.root).length <= manyQueues;
  const rows = (n, level, within) => {
    const matches = within || (level > 1 && n.name.toLowerCase().includes(filter));
    const open = Boolean(filter) || level === 1 || (opened.get(n.id) ?? few);
    const below = open ? n.children.flatMap((child) => rows(child, level + 1, matches)) : [];
    return matches || below.length || !filter ? [row(n, level, open), ...below] : [];
  };
  const all = rows(tree.root, 1, false);
  if (!all.length) return show($('#tree'), empty('No queue or cohort has that in its name.'));
  (all.find((r) => r.ariaSelected === 'true') ?? all[0]).tabIndex = 0;
  show($('#tree'), h('div', { role: 'tree', 'aria-label': 'Quota' }, all));
}

function row(n, level, open) {
  const folds = n.type === 'cohort' && n.children.length > 0;
  return h(`a.node.${n.type}.level${Math.min(level, 7)}`, {
    ...leads(toScope(n.scope)), role: 'treeitem', tabindex: -1, 'data-key': n.id,
    'aria-level': level, 'aria-selected': String(n === selected), 'aria-expanded': folds && String(open),
  },
  h('span.twist', { 'aria-hidden': 'true' }),
  h('span.name.clip', { title: n.name }, n.name),
  h('span.marks', n.active === false && badge('Inactive'),
    n.pending > 0 && h('span.badge.waiting', `${count(n.pending)} waiting`)),
  usage(n));
}

function fold(item, open) {
  opened.set(item.dataset.key, open);
  draw();
}

function parentOf(item) {
  let above = item;
  while (above && Number(above.ariaLevel) >= Number(item.ariaLevel)) above = above.previousElementSibling;
  return above;
}

const keys = {
  ArrowDown: (item) => item.nextElementSibling?.focus(),
  ArrowUp: (item) => item.previousElementSibling?.focus(),
  Home: (item) => item.parentElement.firstElementChild.focus(),
  End: (item) => item.parentElement.lastElementChild.focus(),
  ArrowRight: (item) => (item.ariaExpanded === 'false' ? fold(item, true) : item.ariaExpanded && keys.ArrowDown(item)),
  ArrowLeft: (item) => (item.ariaExpanded === 'true' && !$('#filter').value ? fold(item, false) : parentOf(item)?.focus()),
};

$('#filter').addEventListener('input', draw);
$('#tree').addEventListener('keydown', (event) => {
  if (!keys[event.key] || !event.target.matches('.node') || event.altKey || event.metaKey) return;
  event.preventDefault();
  keys[event.key](event.target);
});
$('#tree').addEventListener('click', (event) => {
  const item = event.target.closest('[aria-expanded]');
  if (!item || !event.target.matches('.twist')) return;
  event.preventDefault();
  fold(item, item.ariaExpanded === 'false');
});
