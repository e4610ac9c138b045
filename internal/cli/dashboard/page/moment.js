// Reads the times that people type. The page shows whole seconds, and the log has milliseconds.

const wholeSecond = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)Z$/;

// exact makes a whole second mean its end, so that it includes all that the page shows with that time.
export const exact = (at) => at?.replace(wholeSecond, '$1.999Z');

// timeOf returns the time that a view's moment stands for, unless that is a record or the present.
export const timeOf = (at) => (/^\d{4}-.*T.*Z$/.test(at) && Date.parse(at) ? new Date(exact(at)).toISOString() : undefined);

const written = /^(?:(?:(\d{4})-)?(\d\d?)-(\d\d?))?(?:(?:^|[T ]+)(\d\d?):(\d\d)(?::(\d\d)(\.\d+)?)?)? *(?:Z|UTC|([+-]\d\d):?(\d\d))?$/i;
const age = /^(?:(\d+)d)?\s*(?:(\d+)h)?\s*(?:(\d+)m)?\s*(?:(\d+)s)?(?: ago)?$/i;

const toMoment = (ms) => new Date(Math.max(ms, 1000)).toISOString().replace('.000Z', 'Z');

// readMoment returns a view's moment, or undefined if the text is none. What it leaves out of
// the date is that of the time shown. An age counts back from the present, in milliseconds.
export function readMoment(text, shown, present) {
  if (/^(|now|end)$/i.test(text)) return '';
  if (/^\d{1,18}$/.test(text)) return String(BigInt(text) || 1);
  if (!/\d/.test(text)) return undefined;
  if (age.test(text)) {
    const [d, h, m, s] = age.exec(text).slice(1).map((part) => Number(part ?? 0));
    return toMoment(1000 * (Math.floor(present / 1000) - (((d * 24 + h) * 60 + m) * 60 + s)));
  }
  const parts = written.exec(text);
  if (!parts || !(parts[2] || parts[4])) return undefined;
  const [, year = shown.slice(0, 4), month = shown.slice(5, 7), day = shown.slice(8, 10), hour = '0', minute = '0', second = '0'] = parts;
  const two = (digits) => digits.padStart(2, '0');
  const local = `${year}-${two(month)}-${two(day)}T${two(hour)}:${two(minute)}:${two(second)}`;
  if (!new Date(`${local}Z`).toJSON()?.startsWith(local)) return undefined; // Date takes February 30
  const ms = Date.parse(`${local}${parts[7] ?? ''}${parts[8] ? `${parts[8]}:${parts[9]}` : 'Z'}`);
  if (Number.isNaN(ms)) return undefined;
  return parts[7] ? new Date(Math.max(ms, 1)).toISOString() : toMoment(ms);
}
