// What a job's pods say. Anyone who can run a pod can have written the details, so they are only ever text.

import { h } from './dom.js';
import { between, count, sentence } from './format.js';

const whose = (c, total) => {
  if (!c.pods) return 'Its pods';
  return total === 1 ? 'Its pod' : `${count(c.pods)} of ${count(total)} pods`;
};

const names = ({ examples, pods }) => examples.join(', ') + (pods > examples.length ? ` and ${count(pods - examples.length)} more` : '');

const cause = (c, total, now) => h('li',
  h('p', h('b', whose(c, total), ': '), c.message),
  c.detail && h('blockquote', c.detail),
  c.advice && h('p', c.advice),
  c.examples?.length > 0 && h('p.quiet', names(c)),
  c.lastSeen && h('p.quiet', `Last seen ${between(c.lastSeen, now)} ago`));

export const pods = ({ total, causes = [], notes = [] } = {}, now) => causes.length + notes.length > 0 &&
  h('section', { id: 'pods' }, h('h3', 'What its pods say'),
    causes.length > 0 && h('ul', causes.map((c) => cause(c, total, now))),
    notes.map((note) => h('p.quiet', sentence(note))));
