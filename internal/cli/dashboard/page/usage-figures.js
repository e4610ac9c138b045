// Words for a report's figures.

import { brief, duration } from './format.js';

export const none = '–';

// unitOf names the hours of a report's row.
export function unitOf({ resource, unit }) {
  return `${unit || (resource === 'cpu' ? 'core' : brief(resource) === 'gpu' ? 'GPU' : brief(resource))}-hours`;
}

// hoursUpTo writes figures that stand together with the same decimals.
export function hoursUpTo(largest) {
  const digits = largest >= 100 || largest === 0 ? 0 : largest >= 10 ? 1 : largest >= 1 ? 2 : 3;
  const write = (value) => value.toLocaleString('en-US', { minimumFractionDigits: digits, maximumFractionDigits: digits });
  const least = 10 ** -digits;
  return (value) => (value === undefined ? none : value === 0 ? '0' : value < least / 2 ? `<${write(least)}` : write(value));
}

export const percent = (share) => (share === undefined ? none : share > 0 && share < 0.005 ? '<1%' : `${Math.round(100 * share)}%`);
export const wait = (seconds) => (seconds === undefined ? none : duration(seconds));

// GPUs come first, then other devices, then what every pod asks for.
const rank = (resource) => (/gpu/i.test(resource) ? 0 : resource.includes('/') ? 1 : resource === 'cpu' ? 2 : 3);
export const gpusFirst = (a, b) => rank(a.resource) - rank(b.resource) || b.hours - a.hours;
