// Numbers and times as text.

export const count = (number) => number.toLocaleString("en");
export const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export function size(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power ? `${(bytes / 1000 ** power).toFixed(1)} ${" kMGT"[power]}B` : `${bytes} B`;
}

export function duration(milliseconds) {
  if (milliseconds < 0.1) return "<0.1 ms";
  if (milliseconds < 10) return `${Number(milliseconds.toFixed(1))} ms`;
  if (milliseconds < 1000) return `${Math.round(milliseconds)} ms`;
  if (milliseconds < 60_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const minutes = Math.floor(milliseconds / 60_000);
  return minutes < 60 ? `${minutes} min ${Math.floor(milliseconds / 1000) % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// The server sends a time that is not set as 0, or as one in the year 1.
const isSet = (time) => new Date(time).getTime() > 0;

const clock = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
export const moment = (time) => (isSet(time) ? clock.format(new Date(time)) : "");

// elapsed is "" for what has not both started and ended.
export const elapsed = (start, end) => (isSet(start) && isSet(end) ? duration(Math.max(new Date(end) - new Date(start), 1)) : "");

// asNumber is NaN for a null, and for any text but a decimal number's.
export const asNumber = (cell) => (/^\s*[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+|m)?\s*$/i.test(cell ?? "") ? parseFloat(cell) : NaN);

export const languages = { pig: "Pig", hive: "Hive", jaql: "Jaql" };
