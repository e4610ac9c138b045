// Arranges the answer about queues as a tree, with the cluster as its root.

import { number } from './format.js';

export const quotaKey = (q) => JSON.stringify([q.flavor, q.resource]);
export const quotaOf = (n, like) => n.quotas.find((q) => q.flavor === like.flavor && q.resource === like.resource);

const figures = ['nominal', 'used', 'borrowed', 'lent', 'shared', 'idle', 'most'];
const counts = ['pending', 'reserving', 'admitted', 'idle'];

function node(type, source) {
  const quotas = (source.quotas ?? []).map((q) => ({ ...q, ...Object.fromEntries(figures.map((field) => [field, number(q[field] ?? '0')])) }));
  return { idle: 0, blocked: 0, ...source, type, id: `${type}/${source.name}`, quotas, children: [], scope: { [type]: source.name } };
}

export function hierarchy(answer) {
  const root = { ...node('cluster', { name: 'Cluster' }), scope: {}, pending: 0, reserving: 0, admitted: 0, blocked: answer.blocked ?? 0 };
  const cohorts = new Map((answer.cohorts ?? []).map((c) => [c.name, node('cohort', c)]));
  const queues = new Map((answer.clusterQueues ?? []).map((q) => [q.name, node('queue', q)]));
  for (const child of [...cohorts.values(), ...queues.values()]) {
    child.above = cohorts.get(child.parent ?? child.cohort) ?? root;
    child.above.children.push(child);
  }
  const totals = new Map();
  for (const child of root.children) {
    for (const field of counts) root[field] += child[field];
    for (const q of child.quotas) {
      if (!totals.has(quotaKey(q))) totals.set(quotaKey(q), { ...q, ...Object.fromEntries(figures.map((field) => [field, 0])) });
      for (const field of ['nominal', 'used', 'idle']) totals.get(quotaKey(q))[field] += q[field];
    }
  }
  root.quotas = [...totals.values()];
  settle(root);
  return { root, select: ({ queue, cohort }) => (queue ? queues.get(queue) : cohort ? cohorts.get(cohort) : root) };
}

// settle gives each quota `within`, which is what the queues below borrow from anywhere, and puts the scarcest first.
function settle(n) {
  n.children.forEach(settle);
  for (const q of n.quotas) {
    const sum = (field) => n.children.reduce((total, child) => total + (quotaOf(child, q)?.[field] ?? 0), 0);
    q.within = n.type !== 'queue' ? sum('within') : n.above.type === 'cohort' ? q.borrowed : 0;
    // Under a lending limit, a cohort can borrow while some of its own quota is unused. Thousandths are the smallest unit.
    if (n.type === 'cohort') q.borrowed = Math.max(0, Math.round(1000 * (sum('borrowed') + q.lent - sum('lent') - q.shared)) / 1000);
  }
  const runs = n.quotas.some((q) => q.used > 0);
  n.quotas.sort((a, b) => (runs && Math.min(taken(b), 1) - Math.min(taken(a), 1)) || weight(b) - weight(a) || taken(b) - taken(a) || 0);
}

// taken is the share of a quota that is not free, since it is used or lent.
export const taken = (q) => (q.used + q.lent > 0 ? (q.used + q.lent) / q.nominal : 0);

// Where use does not tell, GPUs and other devices say more than what every pod has, and own quota more than what may be borrowed.
function weight(q) {
  if (!q.nominal && !q.used && !q.most) return 0;
  const common = /^(cpu|memory|pods|ephemeral-storage|hugepages-.*)$/.test(q.resource);
  return (/gpu$/i.test(q.resource) ? 6 : common ? 2 : 4) + (q.nominal > 0 ? 1 : 0);
}

export const ancestors = (n) => (n.above ? [...ancestors(n.above), n.above] : []);
export const queuesBelow = (n) => (n.type === 'queue' ? [n] : n.children.flatMap(queuesBelow));
export const cohortsBelow = (n) => [...(n.type === 'cohort' ? [n] : []), ...n.children.flatMap(cohortsBelow)];
