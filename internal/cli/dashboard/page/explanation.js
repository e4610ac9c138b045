// Why a job stands where it does. The reasons are the scheduler's; this only lays them out.

import { h } from './dom.js';
import { amounts, between, brief, count, duration, flavors, number, plural, priorityOf, quantity, sentence, stamp } from './format.js';
import { badge, jobLink, queueLink, table } from './parts.js';
import { pods } from './pods.js';
import { entries, keeper, when } from './schedule.js';

const section = (title, ...body) => h('section', h('h3', title), body);
const reasons = (title, list) => list?.length > 0 && section(title, list.map((text) => h('p', sentence(text))));

export const explanation = (e, now) => h('div', { id: 'explanation' },
  h('p.verdict', badge(e.status), ' ', e.position && h('b', `Place ${count(e.position.inClusterQueue + 1)}`, e.inLine > 0 && ` of ${count(e.inLine)}`)),
  e.message && h('p', sentence(e.message)),
  pods(e.pods, now),
  e.passedBy && section('Later jobs pass it', h('p', e.passedBy.message)),
  e.suggestions?.length > 0 && section('What would let it in', h('ul.suggestions', e.suggestions.map((s) => h('li', sentence(s.message))))),
  facts(e, now),
  e.keptForOthers && section('Kept for others', h('ul.holders', entries(e.keptForOthers).map((x) => kept(x, now)))),
  e.flavors?.length > 0 && section('What it needs', e.flavors.map((f) => fit(f, e.flavors.some((other) => other.podSet !== f.podSet)))),
  e.placements?.map((p) => section(`Nodes of ${p.flavor}, for ${p.podSet}`, h('p', p.message),
    p.occupants?.length > 0 && h('ul.holders', p.occupants.map((x) => holder(x, now))),
    p.unqueued?.length > 0 && h('p.quiet', `Pods that are not queued take ${amounts(p.unqueued)}.`))),
  reasons('Why it does not borrow', e.borrowing),
  reasons('Why it does not preempt', e.preemption),
  e.holders?.length > 0 && section('Who holds that quota', h('ul.holders', e.holders.map((x) => holder(x, now)))),
  e.eviction && eviction(e.eviction),
  reasons('Notes', e.notes));

const ahead = (time, now) => [stamp(time), h('span.quiet', ` in\u00a0${between(now, time)}`)];

const kept = (x, now) => h('li', h('span', keeper(x)), h('span', amounts(x.quota)), h('small.quiet', when(x, now)));

function facts(e, now) {
  const rows = [
    ['Booked to start by', e.booking?.start && ahead(e.booking.start, now)],
    ['Estimated start', e.estimatedStart && ahead(e.estimatedStart, now)],
    ['Confidence', e.estimate && [e.estimate.confidence, h('span.quiet', `, ${e.estimate.message}`)]],
    ['Waits for', e.waitsFor && [e.waitsFor, e.since && h('span.quiet', ` (${between(e.since, now)} so far)`)]],
    ['Queue', (e.localQueue || e.clusterQueue) && [e.localQueue, e.clusterQueue && [' → ', queueLink(e.clusterQueue)]]],
    ['Priority', priorityOf(e)],
    e.quota?.length ? ['Holds', `${amounts(e.quota)} in ${flavors(e.quota)}`] : ['Requests', amounts(e.requests)],
    ['Placed on', e.nodes],
    ['Worker', e.worker],
    ['Has run for', e.runSeconds && duration(e.runSeconds)],
    ['Workload', e.workload],
  ];
  return h('dl', rows.filter(([, value]) => value).map(([name, value]) => [h('dt', name), h('dd', value)]));
}

function fit(f, severalPodSets) {
  const name = severalPodSets ? `${f.podSet} in ${f.flavor}` : f.flavor;
  if (f.obstacle) return h('p.fit', h('b', name), ': ', f.obstacle);
  return h('div.fit', table([
    [name, (n) => h('span', { title: n.resource }, brief(n.resource)), 'wide'],
    ['Needs', (n) => quantity(n.needed, n.resource), 'number'],
    ['Free', (n) => quantity(n.free, n.resource), 'number'],
    ['Short', (n) => (number(n.short) > 0 ? h('b.bad', quantity(n.short, n.resource)) : '–'), 'number'],
    ['At most', (n) => h('span', { title: 'What would be free if nothing ran', class: number(n.most) < number(n.needed) && 'bad' },
      quantity(n.most, n.resource)), 'number'],
  ], f.needs ?? []));
}

const holder = (x, now) => h('li',
  h('span', x.job ? jobLink(x.job) : plural(x.workloads, 'other Workload')), h('span', amounts(x.quota)),
  h('small.quiet', x.clusterQueue ? ['in ', queueLink(x.clusterQueue)] : 'in several queues',
    x.job && ` · priority ${priorityOf(x)}`, x.status && ` · ${x.status}`, x.endsBy && ` · ends within ${between(now, x.endsBy)}`));

const eviction = (v) => section('Last eviction', h('p', sentence(v.message)), h('dl',
  h('dt', 'Reason'), h('dd', v.reason),
  v.rule && [h('dt', 'Rule'), h('dd', v.rule)],
  (v.by || v.byClusterQueue) && [h('dt', 'For'), h('dd', v.by ? jobLink(v.by) : 'a Workload', v.byClusterQueue && [' in ', queueLink(v.byClusterQueue)])]));
