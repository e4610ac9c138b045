// Arranges the answer about queues as a tree, with the cluster as its root.

import { number } from './format.js';

export const quotaKey = (q) => JSON.stringify([q.flavor, q.resource]);

function node(type, source) {
  const quotas = (source.quotas ?? []).map((q) => ({
    ...q, nominal: number(q.nominal), used: number(q.used), borrowed: number(q.borrowed), most: number(q.most),
  }));
  return { ...source, type, id: `${type}/${source.name}`, quotas, children: [], scope: { [type]: source.name } };
}

export function hierarchy(answer) {
  const root = { ...node('cluster', { name: 'Cluster' }), scope: {}, pending: 0, reserving: 0, admitted: 0 };
  const cohorts = new Map((answer.cohorts ?? []).map((c) => [c.name, node('cohort', c)]));
  const queues = new Map((answer.clusterQueues ?? []).map((q) => [q.name, node('queue', q)]));
  for (const child of [...cohorts.values(), ...queues.values()]) {
    child.above = cohorts.get(child.parent ?? child.cohort) ?? root;
    child.above.children.push(child);
  }
  const totals = new Map();
  for (const child of root.children) {
    for (const field of ['pending', 'reserving', 'admitted']) root[field] += child[field];
    for (const q of child.quotas) {
      const total = totals.get(quotaKey(q)) ?? { flavor: q.flavor, resource: q.resource, nominal: 0, used: 0, borrowed: 0 };
      totals.set(quotaKey(q), { ...total, nominal: total.nominal + q.nominal, used: total.used + q.used });
    }
  }
  root.quotas = [...totals.values()];
  return { root, select: ({ queue, cohort }) => (queue ? queues.get(queue) : cohort ? cohorts.get(cohort) : root) };
}

export const ancestors = (n) => (n.above ? [...ancestors(n.above), n.above] : []);
export const queuesBelow = (n) => (n.type === 'queue' ? [n] : n.children.flatMap(queuesBelow));

const fullness = (q) => (q.used ? q.used / q.nominal : 0);

// fullest is the quota that says most about a node in one bar.
export const fullest = (n) => n.quotas.reduce((best, q) => (fullness(q) > fullness(best) ? q : best), n.quotas.find((q) => q.nominal) ?? n.quotas[0]);
