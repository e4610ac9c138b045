// Builds elements and puts them on the page. A string is always text, never markup.

export const $ = (selector) => document.querySelector(selector);

const absent = (value) => value === undefined || value === null || value === false;
const nodes = (children) => children.flat(Infinity).filter((child) => !absent(child) && child !== '');

function build(create, name, children) {
  const [tag, ...classes] = name.split('.');
  const element = create(tag);
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (!absent(value)) element.setAttribute(key, value);
  }
  if (classes.length) element.classList.add(...classes);
  element.append(...nodes(children));
  return element;
}

// h('td.number', {title}, 3). The attributes may be left out.
export const h = (name, ...children) => build((tag) => document.createElement(tag), name, children);
export const svg = (name, ...children) => build((tag) => document.createElementNS('http://www.w3.org/2000/svg', tag), name, children);

// show changes only what differs, so that a refresh keeps focus, scrolling and selected text.
// An element with an id or a data-key stays the same element wherever it moves among its siblings.
export function show(parent, ...children) {
  const wanted = document.createDocumentFragment();
  wanted.append(...nodes(children));
  const restoreFocus = noteFocus(parent);
  patchChildren(parent, wanted);
  restoreFocus?.();
}

// The focus stays with its link, also if that moves to another list. If the link is gone, the focus goes
// to its section, and never to a neighbour, which Enter would then open by mistake.
function noteFocus(parent) {
  const focused = document.activeElement;
  if (focused === parent || !parent.contains(focused)) return undefined;
  const target = focused.matches('a:not([data-key])') && focused.dataset.go;
  const section = focused.closest('section');
  return () => {
    const intact = focused.isConnected && (!target || focused.dataset.go === target);
    const twinIn = (scope) => target && scope?.isConnected && [...scope.querySelectorAll('a')].find((a) => a.dataset.go === target);
    const next = intact ? focused : twinIn(section) || twinIn(parent) || (section?.isConnected ? section : parent);
    if (next === document.activeElement) return;
    if (next.tabIndex < 0) next.tabIndex = -1;
    next.focus({ preventScroll: true });
  };
}

const keyOf = (node) => node.id || node.dataset?.key || '';

function patchChildren(parent, wanted) {
  const old = Map.groupBy([...parent.childNodes], keyOf);
  const pairs = [...wanted.childNodes].map((fresh) => [old.get(keyOf(fresh))?.shift(), fresh]);
  for (const node of [...old.values()].flat()) node.remove();
  let next = parent.firstChild;
  for (const [kept, fresh] of pairs) {
    if (kept && kept === next) next = next.nextSibling;
    else parent.insertBefore(kept ?? fresh, next);
    if (kept) patch(kept, fresh);
  }
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType === Node.TEXT_NODE) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !(name === 'tabindex' && old === document.activeElement)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}
