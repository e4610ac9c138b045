// The pages beside the queues. view.page says which one is shown, and is absent for the queues.

import { $, h, show } from './dom.js';
import { usagePage } from './usage.js';
import { leads, noJob, view } from './view.js';

// A page is {id, title, gather(ask, view), draw(data), refreshMs}. It has the whole width, and no slider.
// gather asks what the view needs, and draw returns the elements. Without refreshMs it is not asked again.
const pages = [usagePage];

export const pageOf = ({ page }) => pages.find((p) => p.id === page);

export function showTabs() {
  const current = pageOf(view);
  const tab = (page, title) => h('a', { ...leads({ ...noJob, page: page?.id ?? '' }), 'aria-current': page === current && 'page' }, title);
  show($('#tabs'), pages.length > 0 && [tab(undefined, 'Queues'), pages.map((p) => tab(p, p.title))]);
  $('#time').hidden = $('#sidebar').hidden = Boolean(current);
}
