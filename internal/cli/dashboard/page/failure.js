// Words for what has gone wrong. The servers' own are for a terminal: they advise flags, and quote the network's errors.

import { duration, sentence } from './format.js';
import { source } from './source.js';

const technical = /(^|\s)--?[a-z]|[{}]|<\/|\w:\/\/|\b(kubectl|kubeconfig|dial|tcp|EOF|x509|tls|nats:|context (deadline|canceled))/i;

// Anything on the way to Docket can fail in words of its own, so only Docket's are passed on.
const docketsOwn = /^(no scheduler|the scheduler|the index of histories|the answer failed|cannot read log record)/;

// clauses keeps those of a message that are of use in a browser.
function clauses(message) {
  const all = message.split('; ');
  const kept = technical.test(all[0]) ? [] : all.filter((clause) => !technical.test(clause) && !clause.startsWith('ask again'));
  return kept.length ? `${sentence(kept.join('; ').replace(/\.$/, ''))}.` : '';
}

function forbidden(message) {
  const namespace = /may not read Workloads in namespace "(.*?)"/.exec(message)?.[1];
  if (namespace) return `You may not read Workloads in the namespace ${namespace}. An administrator can give you that right.`;
  if (/may not read Workloads/.test(message)) return 'You may not read Workloads in any namespace. An administrator can give you that right.';
  if (/open the whole address/.test(message)) return 'This address is no longer valid. Open the one that “docket ui” printed when it last started.';
  if (/namespaces have queues/.test(message)) return 'With so many namespaces, the dashboard needs the right to read Workloads in all of them.';
  return 'You do not have the right to see this. An administrator can give it to you.';
}

// plain words an error of api.js. Its code is an HTTP status, or 0 if the page's own server has not answered.
export function plain({ code, message, timedOut }) {
  if (timedOut) return 'Docket does not answer. The page keeps trying.';
  if (code === undefined) return 'The page cannot show Docket’s answer, which may be from another release. Reload the page.';
  if (code === 0) {
    return source.hosted ? 'Cannot reach the dashboard. Check your connection; the page keeps trying.'
      : 'Cannot reach “docket ui”. If it has ended, start it again and open the address that it prints.';
  }
  if (code === 401) {
    return source.hosted ? 'Your sign-in has ended. Reload the page to sign in again.'
      : 'The cluster does not accept your credentials. Sign in to the cluster again, and then restart “docket ui”.';
  }
  if (code === 403) return forbidden(message);
  if (code === 429) return 'Docket is busy with other questions. The page keeps trying.';
  if (code < 500) {
    if (/^the parameter at /.test(message)) return 'The address has a time that the page cannot read. Type one beside the slider.';
    if (/^there is no topic|has no parameter|^the scheduler cannot read/.test(message)) return 'Docket and this page are of different releases. Upgrade the older one.';
    if (/^Docket knows no /.test(message)) return 'Docket knows no such job. Search for a part of its name.';
    return clauses(message) || 'Docket cannot answer this. Check what you have typed, or go back.';
  }
  const what = code === 500 ? 'Docket could not answer.' : 'Cannot reach Docket.';
  return (docketsOwn.test(message) && clauses(message) || what) + ' The page keeps trying.';
}

export const silence = (ms) => `Docket has not answered for ${duration(ms / 1000)}. The page keeps trying.`;

// mayPass says whether the same question may get an answer later.
export const mayPass = ({ code }) => !code || code === 401 || code === 403 || code >= 429;

// outsideLog reads a refusal of a moment that the log does not have, and returns the nearest one that it has.
export function outsideLog({ code, message }) {
  if (code !== 400) return undefined;
  const [, time, at] = /^the log begins later, at (\S+) with record (\d+)/.exec(message) ?? [];
  return at ? { at, time } : /^the log ends at record/.test(message) ? { at: '' } : undefined;
}
