// The bar that moves the page through time. Its steps are the timeline's samples, and its end is the present.

import { ends, fraction, plot } from './chart.js';
import { $, h, show } from './dom.js';
import { stamp } from './format.js';
import { readMoment } from './moment.js';
import { source } from './source.js';
import { go, view } from './view.js';

const slider = $('#slider');
const field = $('#moment input');
let times = [];
let dragging = false;
let typing = false;
let shownTime; // the last that was known
let hinted = {};

// hint says something about the moment, for as long as the page stays there.
export function hint(text) {
  hinted = { text, at: view.at };
  showHint();
}

function showHint() {
  if (hinted.at !== view.at) hinted = {};
  show($('#hint'), hinted.text);
}

// time is the moment on the page, if it is known yet.
export function showSlider(timeline, time) {
  // A range that grew under the pointer would move the page by itself.
  if (timeline?.times && !dragging) {
    times = timeline.times;
    const usable = times.length > 1 && times[0] !== times.at(-1);
    slider.disabled = !usable;
    slider.max = Math.max(1, times.length - 1);
    show($('#backdrop'), usable && [
      plot([{ values: timeline.pending, area: 'waiting' }]), h('div.ends', ends(times).map((text) => h('span', text)))]);
  }
  if (!view.at) slider.value = slider.max;
  else if (time && times.length && !dragging) slider.value = Math.round(slider.max * fraction(times, time));
  slider.ariaValueText = time ? stamp(time) : null;
  if (!typing) field.value = time ? stamp(time) : (view.at ?? '');
  $('#present').ariaDisabled = String(!view.at);
  shownTime = time ?? shownTime;
  showHint();
}

slider.addEventListener('input', () => go({ at: slider.value === slider.max ? '' : times[slider.value] }, { passing: true }));
slider.addEventListener('pointerdown', () => (dragging = true));
for (const end of ['pointerup', 'pointercancel']) addEventListener(end, () => (dragging = false));
$('#present').addEventListener('click', () => {
  hint();
  go({ at: '' });
});
field.addEventListener('input', () => (typing = true));
field.addEventListener('blur', () => (typing = false));
$('#moment').addEventListener('submit', (event) => {
  event.preventDefault();
  const present = source.live ? Date.now() : Date.parse(times.at(-1) ?? shownTime) || Date.now();
  const at = readMoment(field.value.trim(), shownTime ?? new Date(present).toISOString(), present);
  if (at === undefined) return hint(`“${field.value.trim()}” is no time. Type one such as 12:30, 2026-03-01 12:30:15 or 10m, or a record’s number.`);
  typing = false;
  hint();
  go({ at });
});
