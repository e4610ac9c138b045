// Asks what the view needs, and hands the answers to the panels.

import { get, orRefusal } from './api.js';
import { $, show } from './dom.js';
import { sentence } from './format.js';
import { hierarchy } from './hierarchy.js';
import { gatherJob, job } from './job.js';
import { gatherLists } from './lists.js';
import { Loader } from './loader.js';
import { pageOf, showTabs } from './pages.js';
import { scope } from './scope.js';
import { gatherMatches, matches } from './search.js';
import { showViewer } from './session.js';
import { showSlider } from './slider.js';
import { showTree } from './tree.js';
import { go, noJob, view, watchView } from './view.js';

const refreshMs = 3_000;
const timelineRefreshMs = 15_000;

const source = await get('source.json').catch(() => ({ name: '', live: true })); // the first question will say what is wrong
let shown = {}; // the view on the page, and its data
let failure;
let timeline = {}; // the last one, and the view that it is of

const sameScope = (a, b) => a?.queue === b.queue && a?.cohort === b.cohort;
const askedTime = ({ at }) => (/^\d{4}-.*T.*Z$/.test(at) && Date.parse(at) ? new Date(at).toISOString() : undefined);

async function gather(ask, wanted) {
  const page = pageOf(wanted);
  const queues = await ask('queues', { at: wanted.at });
  const tree = hierarchy(queues);
  const node = !page && tree.select(wanted);
  return {
    queues, tree, page,
    ofPage: await page?.gather(ask, wanted),
    now: queues.at.time,
    jobs: node && node.type !== 'cohort' && await gatherLists(ask, wanted),
    domains: node && node.type !== 'cohort' && queues.flavors?.some((f) => f.topology) && await ask('domains', { clusterQueue: wanted.queue, at: wanted.at }),
    job: wanted.name && await gatherJob(ask, wanted),
    matches: wanted.find && await gatherMatches(ask, wanted, queues),
  };
}

const answers = new Loader(gather, ({ data, error, refresh }) => {
  failure = error;
  const before = shown.view;
  // What was true a moment ago is still of use. Another view's answers would mislead.
  if (!error || !refresh) shown = { view, data };
  draw();
  if (!sameScope(before, view)) $('#scope').scrollTop = 0;
  if (before && (view.name || view.find) && ['namespace', 'name', 'find'].some((field) => before[field] !== view[field])) enterPanel();
  const mayPass = error && (!error.code || error.code >= 429);
  if (mayPass) return refreshMs;
  return source.live && (pageOf(view) ? pageOf(view).refreshMs : !view.at && refreshMs);
});

const timelines = new Loader(
  (ask, { queue, cohort }) => orRefusal(ask('timeline', queue ? { clusterQueue: queue } : { cohort })),
  ({ view: of, data, error }) => {
    timeline = { of, data: data ?? { refusal: error } };
    if (answers.loading) drawState();
    else draw();
    // In the past, a refresh would only make the server wind its second state to the end and back.
    return (error || (source.live && !view.at)) && timelineRefreshMs;
  });

function draw() {
  const { data } = shown;
  showTree(data?.tree);
  showTabs();
  const charts = timeline.of && sameScope(timeline.of, view) ? timeline.data : undefined;
  show($('#scope'), data && (data.page ? data.page.draw(data.ofPage) : scope(data, charts)));
  const panel = data?.job ? job(data.job, data.queues.at, data.now) : data?.matches && matches(data.matches);
  show($('#job'), panel);
  $('#job').hidden = !panel;
  $('#failure').hidden = !failure;
  show($('#failure span'), failure && sentence(failure.message), failure && data && ' What is shown may be out of date.');
  document.title = [view.name, pageOf(view)?.title ?? view.queue ?? view.cohort, 'Docket'].filter(Boolean).join(' · ');
  drawState();
}

function drawState() {
  const [tone, text] = answers.loading ? ['loading', 'Loading…'] : failure ? ['bad', 'No answer']
    : view.at ? ['borrowed', 'In the past'] : source.live ? ['good', 'Live'] : ['', 'End of the log'];
  $('#state').className = `badge ${tone}`;
  show($('#state'), text);
  $('#panels').ariaBusy = String(answers.loading);
  showSlider(timeline.data, askedTime(view) ?? (shown.view?.at === view.at ? shown.data?.now : undefined));
}

let opener; // where the keyboard returns to from the job's panel

function enterPanel() {
  if (!$('#job').contains(document.activeElement)) opener = document.activeElement;
  $('#job').scrollTop = 0;
  $('#job').focus({ preventScroll: true });
}

let charted;

function load(options) {
  answers.load(view, options);
  const returned = source.live && charted?.at && !view.at;
  if (options || returned || !sameScope(charted, view)) timelines.load(view, { afresh: true });
  charted = view;
  drawState();
}

document.addEventListener('keydown', (event) => {
  if (event.key !== 'Escape' || $('#job').hidden || event.target.matches('input:not([type=range])')) return;
  go(noJob);
  opener?.focus();
});
$('#failure button').addEventListener('click', () => load({ afresh: true }));
show($('#source'), source.name);
if (source.hosted) showViewer();
show($('#present'), source.live ? 'Now' : 'End');
watchView(load);
load({ afresh: true });
