// The panel of one job: its explanation at the moment, and its whole history.

import { actionLabels } from './actions.js'; // dashboard.go serves it, so that history has one wording
import { orRefusal } from './api.js';
import { h } from './dom.js';
import { explanation } from './explanation.js';
import { plain } from './failure.js';
import { clock, day, kind, stamp } from './format.js';
import { empty } from './parts.js';
import { leads, noJob, view } from './view.js';

// A job that was requeued all night has more events than anyone reads unasked.
const fewEvents = 100;

export async function gatherJob(ask, { namespace, kind, name, at }) {
  return {
    explanation: await orRefusal(ask('explanation', { namespace, kind, name, at })),
    // Without at, so that one can step forwards through it too.
    history: await orRefusal(ask('history', { namespace, kind, name })),
  };
}

export const panelTitle = (above, title) => h('div.heading', h('div', h('p.quiet', above), h('h2', title)),
  h('a.close', { ...leads(noJob), 'aria-label': 'Close', title: 'Close (Esc)' }, '×'));

export function job({ explanation: e, history }, moment, now) {
  const known = history.events?.length > 0;
  return [
    panelTitle([kind(e.kind ?? history.kind ?? view.kind ?? 'Job'), view.namespace && ` in ${view.namespace}`], view.name),
    !e.refusal ? explanation(e, now) : empty(known && e.refusal.code === 404 ? absence(history, moment) : plain(e.refusal)),
    known && events(history, moment),
  ];
}

const isLater = (event, moment) => Boolean(view.at) && event.sequence > (moment.sequence ?? 0);

const absence = (history, moment) =>
  (isLater(history.events[0], moment) ? 'It does not exist yet at this moment.' : 'It is gone at this moment.') + ' Pick a time below to see it then.';

const label = (action) => (Object.hasOwn(actionLabels, action) ? actionLabels[action] : action);

function events(history, moment) {
  const shown = view.events ? history.events : history.events.slice(-fewEvents);
  return h('section', { id: 'history' }, h('h3', 'History'),
    history.trimmed && h('p.quiet', 'The log no longer reaches back to its beginning.'),
    shown.length < history.events.length && h('p', h('a', leads({ events: 'all' }), `Show ${history.events.length - shown.length} earlier`)),
    h('ol.events', shown.map((event, i) => h('li', { class: isLater(event, moment) && 'later' },
      (i === 0 || day(event.time) !== day(shown[i - 1].time)) && h('small.day.quiet', day(event.time)),
      h('a', { ...leads({ at: event.sequence }), title: `Move the page to ${stamp(event.time)}` }, clock(event.time)),
      h('span', h('b', label(event.action)), ' ', event.message)))));
}
