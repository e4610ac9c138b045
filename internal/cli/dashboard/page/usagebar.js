// A node's scarcest quota as a bar, with words for all that the bar's figures would hide.

import { h, svg } from './dom.js';
import { amount, brief, plural } from './format.js';

// meter draws use of own quota, then what is borrowed, then what is lent. A stripe marks the use that does not run.
export function meter({ nominal, used, borrowed = 0, within = 0, lent = 0, idle = 0 }) {
  const percent = (value) => `${((100 * value) / (Math.max(nominal, used + lent) || 1)).toFixed(2)}%`;
  const part = (name, from, size, y = 0) => size > 0 && svg(`rect.${name}`, { x: percent(from), width: percent(size), y, height: '100%' });
  const beyond = Math.max(borrowed, within);
  return svg('svg.meter', { 'aria-hidden': 'true' },
    part('used', 0, used - beyond), part('borrowed', used - beyond, beyond), part('lent', used, lent), part('idle', used - idle, idle, '55%'));
}

// remarks lists [tone, amount, words, explanation] for one quota of a node.
export function remarks(n, q) {
  const overQuota = n.above?.type === 'cluster' && q.borrowed > 0;
  return [
    ['borrowed', q.within, 'borrowed', n.type === 'queue' ? 'In use beyond its nominal quota' : 'What its queues use beyond their nominal quotas'],
    ['bad', overQuota ? q.borrowed : 0, 'over quota', 'More is in use than the quota allows now'],
    ['lent', q.lent, 'lent', 'Others use this part of its nominal quota, so it is not free'],
    ['idle', q.idle, 'not running', 'Held by jobs that are starting, stuck or stopping, or that wait for admission checks'],
  ].filter(([, value]) => value > 0);
}

export function usage(n) {
  const [first] = n.quotas;
  // Without its flavor, one full quota would read as all of the resource.
  const flavor = n.quotas.some((q) => q.resource === first.resource && q !== first) && ` ${first.flavor}`;
  const said = new Map(); // each remark once, for the scarcest quota that has it
  for (const q of n.quotas) {
    for (const [tone, value, words, title] of remarks(n, q)) {
      const text = [amount(value, q.resource), q !== first && brief(q.resource), q.flavor !== first.flavor && q.flavor, words];
      if (!said.has(tone)) said.set(tone, h(`span.remark.${tone}`, { title }, text.filter(Boolean).join(' ')));
    }
  }
  const notes = [...said.values(), ...(n.blocked > 0 ? [h('span.remark.bad', { title: whyBlocked(n) }, `${plural(n.blocked, 'job')} blocked`)] : [])];
  if (n.budget?.resources.some((r) => r.spent)) notes.push(h('span.remark.bad', 'budget spent'));
  return h('span.usage',
    first && [meter(first), h('span.clip', { title: `${first.resource} in ${first.flavor}: in use / nominal quota` },
      `${amount(first.used, first.resource)} / ${amount(first.nominal, first.resource)} ${brief(first.resource)}`, flavor)],
    notes.length > 0 && h('span.remarks', notes));
}

export const whyBlocked = (n) => `Jobs that wait in no line, since their LocalQueue is stopped${n.type === 'cluster' ? ' or their queue is missing' : ''}`;
