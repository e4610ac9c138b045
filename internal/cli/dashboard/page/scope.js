// The middle of the page: the selected cluster, cohort or ClusterQueue.

import { cards } from './cards.js';
import { h } from './dom.js';
import { count, plural, sentence } from './format.js';
import { ancestors, queuesBelow } from './hierarchy.js';
import { lending } from './lending.js';
import { filter, lists } from './lists.js';
import { badge, empty, offsetOf, pager, pageSize, queueLink, table } from './parts.js';
import { preemptions } from './preemptions.js';
import { racks } from './racks.js';
import { schedule } from './schedule.js';
import { manyQueues } from './tree.js';
import { usage } from './usagebar.js';
import { link, toScope, view } from './view.js';

const namedLocalQueues = 4;

export function scope({ queues, tree, jobs, domains, now }, timeline, preempted) {
  const node = tree.select(view);
  if (!node) {
    return [h('h1', view.queue ?? view.cohort),
      empty(`There is no such ${view.queue ? 'ClusterQueue' : 'cohort'} at this moment. `, link(toScope({}), 'Show the cluster'))];
  }
  const bare = node === tree.root && node.children.length === 0;
  return [
    h('div.title', h('h1', ancestors(node).map((n) => h('span.above', link(toScope(n.scope), n.name), ' / ')), node.name),
      h('p.quiet', subtitle(node, queues))),
    node.active === false && h('p.notice', badge('Inactive'), ' ', sentence(node.message ?? '')),
    bare ? empty('There are no ClusterQueues at this moment.') : cards(node, timeline, preempted, now),
    lending(node),
    schedule(node, queues, now),
    domains && racks(domains.flavors),
    filter(),
    (node.type === 'cohort' || queuesBelow(node).length > manyQueues) && members(node),
    jobs ? lists(node, jobs, now, preemptions(preempted)) : preemptions(preempted),
  ];
}

function subtitle(node, queues) {
  if (node.type !== 'queue') return `${node.type === 'cohort' ? 'Cohort of ' : ''}${plural(queuesBelow(node).length, 'ClusterQueue')}`;
  const local = (queues.localQueues ?? []).filter((q) => q.clusterQueue === node.name);
  const names = local.slice(0, namedLocalQueues).map((q) => `${q.namespace}/${q.name}${q.stopped ? ' (stopped)' : ''}`);
  const more = local.length > names.length ? ` and ${count(local.length - names.length)} more` : '';
  return local.length ? `ClusterQueue, fed by ${names.join(', ')}${more}` : 'ClusterQueue';
}

// members lists the queues below a node, the longest line first.
function members(node) {
  const queues = queuesBelow(node).filter((q) => q.name.toLowerCase().includes(view.match?.toLowerCase() ?? ''))
    .sort((a, b) => b.pending + b.blocked - a.pending - a.blocked);
  const offset = offsetOf(view.members, queues.length);
  return h('section.list', { id: 'members' },
    h('div.heading', h('h2', 'ClusterQueues ', h('span.quiet', count(queues.length), view.match && ' matching')), pager('members', queues.length)),
    queues.length === 0 ? empty(view.match ? 'No ClusterQueue here matches the filter.' : 'No ClusterQueue is in this cohort.') : table([
      ['Name', (q) => [queueLink(q.name), ' ', !q.active && badge('Inactive')], 'wide'],
      ['Scarcest quota', usage],
      ['Waiting', (q) => count(q.pending), 'number'],
      ['With quota', (q) => count(q.reserving), 'number optional'],
    ], queues.slice(offset, offset + pageSize), { key: (q) => q.name }));
}
