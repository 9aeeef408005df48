// Numbers and times as short text.

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const whole = new Intl.NumberFormat('en');
const timeOfDay = new Intl.DateTimeFormat('en-GB', { timeStyle: 'medium' });

/** @param {number} count */
export const exactly = (count) => whole.format(count);

/** @param {number} amount */
export const roughly = (amount) => compact.format(amount);

/** @param {number} unixSeconds */
export const clock = (unixSeconds) => timeOfDay.format(unixSeconds * 1000);

/** @param {number} seconds */
export function duration(seconds) {
  if (!(seconds > 0)) return '–';
  if (seconds < 0.9995) return `${roughly(seconds * 1000)} ms`;
  if (seconds < 120) return `${roughly(seconds)} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 2 * 86400) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export const counted = (count, noun) => `${exactly(count)} ${noun}${count === 1 ? '' : 's'}`;

/**
 * @param {string} text
 * @param {number} length
 */
export const shortened = (text, length) =>
  text.length > length ? `${text.slice(0, length - 1)}…` : text;
