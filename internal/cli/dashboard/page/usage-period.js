// The days that the usage view covers. A day is YYYY-MM-DD in the view's time zone.

const utc = (day) => new Date(`${day}T00:00:00Z`);
const isDay = (text) => /^\d{4}-\d\d-\d\d$/.test(text) && utc(text).toJSON()?.startsWith(text);
const dayMs = 86_400_000;

export const addDays = (day, n) => new Date(utc(day).getTime() + n * dayMs).toISOString().slice(0, 10);
export const countDays = (from, to) => (utc(to) - utc(from)) / dayMs + 1;

// en-CA writes a date as YYYY-MM-DD.
export const dayAt = (time, timeZone) => new Date(time).toLocaleDateString('en-CA', { timeZone });
export const nameDay = (day, parts) => utc(day).toLocaleDateString('en-GB', { timeZone: 'UTC', day: 'numeric', month: 'short', ...parts });
export const nameTime = (time, timeZone, year) =>
  new Date(time).toLocaleString('en-GB', { timeZone, year, day: 'numeric', month: 'short', hour: '2-digit', minute: '2-digit' });

const firstOf = (day) => `${day.slice(0, 8)}01`;
const monthOf = (day) => [firstOf(day), addDays(firstOf(addDays(firstOf(day), 31)), -1)];

export const presets = [
  { id: '', title: 'This month', days: monthOf },
  { id: 'last-month', title: 'Last month', days: (today) => monthOf(addDays(firstOf(today), -1)) },
  { id: '7d', title: '7 days', days: (today) => [addDays(today, -6), today] },
  { id: '30d', title: '30 days', days: (today) => [addDays(today, -29), today] },
];

const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

function knownZone(timeZone) {
  try {
    return new Intl.DateTimeFormat('en', { timeZone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

// periodOf gives {from, to, zone, today, preset, foreign, problem}. Both days are included. For a log file, now is its end.
export function periodOf(view, now) {
  const known = knownZone(view.zone ?? ownZone());
  const zone = known ?? 'UTC';
  const period = { zone, today: dayAt(now, zone), foreign: Boolean(view.zone) && known !== ownZone() };
  if (view.from || view.to) {
    [period.from, period.to] = [view.from, view.to ?? period.today];
  } else {
    period.preset = presets.find((p) => p.id === view.period) ?? presets[0];
    [period.from, period.to] = period.preset.days(period.today);
  }
  if (view.zone && !known) period.problem = `There is no time zone “${view.zone}”. Use your own instead.`;
  else if (!isDay(period.from) || !isDay(period.to) || period.from < '2000' || period.to > '2200') period.problem = 'Choose a first and a last day.';
  else if (period.to < period.from) period.problem = 'The last day is before the first. Choose a later one.';
  else if (period.from > period.today) period.problem = `That period has not begun. Choose a first day up to ${nameDay(period.today)}.`;
  return period;
}

export function namePeriod({ from, to }) {
  if (String(monthOf(from)) === String([from, to])) return nameDay(from, { day: undefined, month: 'long', year: 'numeric' });
  const last = nameDay(to, { year: 'numeric' });
  return from === to ? last : `${nameDay(from, from.slice(0, 4) !== to.slice(0, 4) && { year: 'numeric' })} – ${last}`;
}

// A report's notes have their times as RFC 3339.
export const withLocalTimes = (text, zone) => text.replace(/\d{4}-\d\d-\d\dT[\d:]{8}(Z|[-+]\d\d:\d\d)/g, (time) => nameTime(time, zone, 'numeric'));
