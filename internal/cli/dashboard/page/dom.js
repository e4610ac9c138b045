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
export function show(parent, ...children) {
  const wanted = document.createDocumentFragment();
  wanted.append(...nodes(children));
  patchChildren(parent, wanted);
}

function patchChildren(parent, wanted) {
  const old = [...parent.childNodes];
  const fresh = [...wanted.childNodes];
  fresh.forEach((node, i) => (old[i] ? patch(old[i], node) : parent.append(node)));
  old.slice(fresh.length).forEach((node) => node.remove());
}

function patch(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeName !== fresh.nodeName || old.nodeType === Node.TEXT_NODE) return old.replaceWith(fresh);
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  patchChildren(old, fresh);
}
