// Who lends to whom. A cohort pools quota, so a row has all the lenders and borrowers of one quota in one cohort.

import { h } from './dom.js';
import { amount, brief, count } from './format.js';
import { cohortsBelow, quotaKey, quotaOf } from './hierarchy.js';
import { offsetOf, pager, pageSize, table } from './parts.js';
import { link, toScope, view } from './view.js';

const mostNamed = 5;

function loansIn(cohort) {
  return cohort.quotas.map((quota) => {
    const members = (field) => cohort.children.map((member) => ({ member, value: quotaOf(member, quota)?.[field] ?? 0 }));
    const side = (parties) => parties.filter(({ value }) => value > 0).sort((a, b) => b.value - a.value);
    const outside = cohort.parent && ['outside ', cohort.name];
    return {
      cohort, quota,
      lenders: side([...members('lent'), { text: 'the cohort’s own quota', value: quota.shared }, { text: outside || 'nobody: over quota', value: quota.borrowed }]),
      borrowers: side([...members('borrowed'), { text: outside, value: quota.lent }]),
    };
  }).filter(({ borrowers }) => borrowers.length > 0);
}

export function lending(node) {
  const takesPart = ({ lenders, borrowers }) => [...lenders, ...borrowers].some(({ member }) => member === node);
  const loans = [...(node.above?.type === 'cohort' ? loansIn(node.above).filter(takesPart) : []), ...cohortsBelow(node).flatMap(loansIn)];
  if (loans.length === 0) return null;
  const offset = offsetOf(view.loans, loans.length);
  return h('section.list', { id: 'loans' },
    h('div.heading', h('h2', 'Who lends to whom'), pager('loans', loans.length)),
    table([
      ['Quota', ({ cohort, quota }) => [
        h('span', { title: quota.resource }, brief(quota.resource)), h('small.quiet', `${quota.flavor} in `, link(toScope(cohort.scope), cohort.name))], 'keeper'],
      ['Lent by', (loan) => parties(loan.lenders, loan.quota, 'lent', node), 'half'],
      ['Borrowed by', (loan) => parties(loan.borrowers, loan.quota, 'borrowed', node), 'half'],
    ], loans.slice(offset, offset + pageSize), { key: ({ cohort, quota }) => cohort.id + quotaKey(quota) }));
}

function parties(all, { resource }, tone, selected) {
  const named = all.filter(({ member }, i) => i < mostNamed || member === selected);
  return h('ul.parties', named.map(({ member, text, value }) => h('li',
    member ? link(toScope(member.scope), member.name) : text, ' ', h(`span.badge.${tone}`, amount(value, resource)))),
  all.length > named.length && h('li.quiet', `and ${count(all.length - named.length)} more`));
}
