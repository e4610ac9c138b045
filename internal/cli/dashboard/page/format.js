// Words for numbers, quantities and times. Times are in UTC, as the commands print them.

export const count = (n) => n.toLocaleString('en-US');
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? '' : 's'}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// priorityOf shows a priority with its boost, as in 100+50.
export const priorityOf = ({ priority = 0, priorityBoost: boost }) => `${priority}${boost > 0 ? '+' : ''}${boost || ''}`;

const factors = {
  n: 1e-9, u: 1e-6, m: 1e-3, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15, E: 1e18,
  Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50, Ei: 2 ** 60,
};

// number reads a Kubernetes quantity, closely enough for a drawing.
export function number(quantity) {
  const [, digits, suffix] = /^(.*?)([a-zA-Z]*)$/.exec(quantity);
  return Number(digits) * (factors[suffix] ?? 1);
}

const inBytes = (resource) => /memory$|storage$|^hugepages-/.test(resource);

export function amount(value, resource) {
  const units = inBytes(resource) ? ['Ei', 'Pi', 'Ti', 'Gi', 'Mi', 'Ki'] : ['E', 'P', 'T', 'G', 'M'];
  const unit = units.find((u) => value >= factors[u]) ?? '';
  return (value / (factors[unit] ?? 1)).toLocaleString('en-US', { maximumFractionDigits: value < 1 ? 3 : 2 }) + unit;
}

// quantity writes a Kubernetes quantity as the commands do: bytes of over four digits in a larger unit, with ~ if that is not exact.
export function quantity(text, resource) {
  if (!inBytes(resource) || !/^\d{5}/.test(text)) return text;
  const rounded = amount(number(text), resource).replaceAll(',', '');
  return number(rounded) === number(text) ? rounded : `~${rounded}`;
}

// brief drops the vendor from nvidia.com/gpu.
export const brief = (resource) => resource.slice(resource.lastIndexOf('/') + 1);
export const amounts = (list) => (list ?? []).map((a) => `${quantity(a.quantity, a.resource)} ${brief(a.resource)}`).join(', ');
export const flavors = (list) => [...new Set((list ?? []).map((a) => a.flavor).filter(Boolean))].join(', ');
export const kind = (text) => text.split('.')[0];

export const day = (time) => time.slice(0, 10);
export const clock = (time) => time.slice(11, 19);
export const stamp = (time) => `${day(time)} ${clock(time)}`;

export function duration(seconds) {
  const s = Math.max(0, Math.floor(seconds));
  const two = (large, unit, small, next) => `${Math.floor(large)}${unit}` + (small >= 1 ? `\u00a0${Math.floor(small)}${next}` : '');
  if (s < 60) return `${s}s`;
  if (s < 3600) return two(s / 60, 'm', s % 60, 's');
  if (s < 86400) return two(s / 3600, 'h', (s / 60) % 60, 'm');
  return two(s / 86400, 'd', (s / 3600) % 24, 'h');
}

// between counts whole seconds, so that it agrees with the times that are shown.
export const between = (from, to) => duration(Math.floor(Date.parse(to) / 1000) - Math.floor(Date.parse(from) / 1000));
