// Asks what the view needs, and hands the answers to the panels.

import { orRefusal } from './api.js';
import { $, h, show } from './dom.js';
import { outsideLog } from './failure.js';
import { stamp } from './format.js';
import { hierarchy } from './hierarchy.js';
import { gatherJob, job } from './job.js';
import { gatherLists, showFilter } from './lists.js';
import { Loader } from './loader.js';
import { timeOf } from './moment.js';
import { pageOf, showTabs } from './pages.js';
import { closePanel, showPanel, subjectOf } from './panel.js';
import { gatherPreemptions } from './preemptions.js';
import { scope } from './scope.js';
import { gatherMatches, matches } from './search.js';
import { showViewer } from './session.js';
import { hint, showSlider } from './slider.js';
import { learnSource, source } from './source.js';
import { noteOutcome, showState } from './state.js';
import { showTree } from './tree.js';
import { go, link, noJob, view, watchView } from './view.js';

const refreshMs = 3_000;
// The charts and the preemptions come from a second state, which has to read the log.
const pastRefreshMs = 15_000;

let shown = {}; // the view on the page, and its data
let timeline = {}; // the last one, and the view that it is of
let preemptions = {}; // likewise

const same = (fields) => (a, b) => Boolean(a) && fields.every((field) => a[field] === b[field]);
const sameScope = same(['queue', 'cohort']);
const samePreemptions = same(['queue', 'cohort', 'at', 'match', 'preemptions']);
const sameButForPanel = (a, b) => same(Object.keys({ ...a, ...b }).filter((field) => !(field in noJob)))(a, b);

// pace is how often the view is asked for again, or 0 for never.
const pace = () => (!source.live ? 0 : pageOf(view) ? pageOf(view).refreshMs ?? 0 : view.at ? 0 : refreshMs);

function showSource() {
  show($('#source'), source.name);
  if (source.hosted) showViewer();
  show($('#present'), source.live ? 'Now' : 'End');
}

async function gather(ask, wanted) {
  if (await learnSource()) showSource();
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
    matches: wanted.find && await gatherMatches(ask, wanted),
  };
}

// moveIntoLog goes to the log's beginning or end, if the view's moment lies beyond it.
function moveIntoLog({ data, error }) {
  const nearest = error ? outsideLog(error) : timeOf(view.at) > data.now && { at: '' };
  if (!nearest || nearest.at === (view.at ?? '')) return false;
  const shownAlready = data && stamp(timeOf(view.at)) === stamp(data.now);
  go({ at: nearest.at }, { passing: true });
  if (nearest.time) hint(`The log begins at ${stamp(nearest.time)}.`);
  else if (!shownAlready) hint(source.live ? 'That has not happened yet, so this is the present.' : 'The log ends before that, so this is its end.');
  return true;
}

// What was true a moment ago is still of use after a failure. Another view's answers would mislead.
function stillOfUse({ view: of, data }) {
  if (!data || of.at !== view.at) return undefined;
  if (!sameButForPanel(of, view) || data.failed) return { tree: data.tree, now: data.now, failed: true };
  return subjectOf(of) === subjectOf(view) ? data : { ...data, job: undefined, matches: undefined };
}

const answers = new Loader(gather, (outcome) => {
  if (moveIntoLog(outcome)) return 0;
  const retry = noteOutcome(outcome);
  const before = shown.view;
  shown = { view, data: outcome.data ?? stillOfUse(shown) };
  draw({ enter: Boolean(before) });
  if (!sameScope(before, view) || before.page !== view.page) scrollToScope(before || view.queue || view.cohort);
  // Only now, or a slider that is being dragged would have two moments asked about in turn.
  if (pageOf(view)) preemptionLists.stop();
  else if (outcome.data && (before?.page || !samePreemptions(preemptions.asked, view))) loadPreemptions();
  return retry ? refreshMs : pace();
});

// In a narrow window the tree is above the scope, and scrolls with it.
function scrollToScope(chosen) {
  $('#scope').scrollTop = 0;
  if (chosen) $('#browse').scrollTop = $('#sidebar').offsetHeight;
}

// ofThePast loads something that the page can be shown without. After a failure it keeps what it had.
function ofThePast(gatherPart, keep) {
  return new Loader((ask, wanted) => orRefusal(gatherPart(ask, wanted)), ({ view: of, data, error }) => {
    keep(of, data, error);
    if (answers.loading) drawState();
    else draw();
    // In the past, a refresh would only make the server wind its second state to the end and back.
    return error ? refreshMs : source.live && !view.at && pastRefreshMs;
  });
}

const timelines = ofThePast(
  (ask, { queue, cohort }) => ask('timeline', queue ? { clusterQueue: queue } : { cohort }),
  (of, data, error) => (timeline = { of, data: data ?? (sameScope(timeline.of, of) ? timeline.data : { refusal: error }) }));

const preemptionLists = ofThePast(gatherPreemptions, (of, data, error) => {
  preemptions = { ...preemptions, of, data: data ?? (samePreemptions(preemptions.of, of) ? preemptions.data : { refusal: error }) };
});

function loadPreemptions() {
  preemptions.asked = view;
  preemptionLists.load(view, { afresh: true });
}

function middle(data) {
  if (!shown.view) return null;
  if (!data || data.failed) return h('p.empty', 'There is no answer to show. ', view.at && link({ at: '' }, source.live ? 'Go to the present' : 'Go to the log’s end'));
  if (data.page) return data.page.draw(data.ofPage);
  // Another page of the same list stays until the wanted one comes, and so does the focus on its pager.
  const listed = same(['queue', 'cohort', 'at'])(preemptions.of, view);
  return scope(data, sameScope(timeline.of, view) ? timeline.data : undefined, listed ? preemptions.data : undefined);
}

function draw({ enter = true } = {}) {
  const { data } = shown;
  showTabs();
  showTree(data?.tree);
  showPanel(data?.job ? job(data.job, data.queues.at, data.now) : data?.matches && matches(data.matches), shown.view, { enter });
  show($('#scope'), middle(data));
  showFilter();
  document.title = [view.name, pageOf(view)?.title ?? view.queue ?? view.cohort, 'Docket'].filter(Boolean).join(' · ');
  drawState();
}

const drawBadge = () => showState(answers, { past: view.at && !pageOf(view), refreshMs: pace(), hasData: Boolean(shown.data) });

function drawState() {
  drawBadge();
  showSlider(timeline.data, (shown.view?.at === view.at ? shown.data?.now : undefined) ?? timeOf(view.at));
}

let charted;

function load(options) {
  if (!subjectOf(view)) closePanel(); // that needs no answer
  answers.load(view, options);
  const returned = source.live && charted?.at && !view.at;
  if (options || returned || !sameScope(charted, view)) timelines.load(view, { afresh: true });
  charted = view;
  drawState();
}

$('#failure button').addEventListener('click', () => load({ afresh: true }));
setInterval(drawBadge, 500); // an answer that does not come is no event
watchView(load);
load({ afresh: true });
