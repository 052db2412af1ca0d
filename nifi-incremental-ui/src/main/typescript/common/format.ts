const UNITS: [string, number][] = [
  ['year', 31_557_600],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
  ['second', 1],
];

export function count(value: number): string {
  return value.toLocaleString('en');
}

export function counted(value: number, thing: string): string {
  return `${count(value)} ${thing}${value === 1 ? '' : 's'}`;
}

export function duration(millis: number): string {
  if (millis < 1000) {
    return `${Math.round(millis)} ms`;
  }
  const seconds = Math.round(millis / 1000);
  return seconds < 120 ? `${(millis / 1000).toFixed(1)} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

export function ago(seconds: number): string {
  const [unit, length] = UNITS.find(([, size]) => Math.abs(seconds) >= 2 * size) ?? ['second', 1];
  return new Intl.RelativeTimeFormat('en', { numeric: 'auto' }).format(
    -Math.round(seconds / length),
    unit as Intl.RelativeTimeFormatUnit,
  );
}

export function since(instant: string): string {
  return ago(Math.max(0, (Date.now() - Date.parse(instant)) / 1000));
}

// Swedish writes dates as ISO 8601 does.
const TIME = new Intl.DateTimeFormat('sv', { dateStyle: 'short', timeStyle: 'medium' });

/** In the browser's time zone. */
export function time(instant: string): string {
  return TIME.format(new Date(instant));
}

export function words(constant: string): string {
  return constant.toLowerCase().replaceAll('_', ' ');
}

export function runTitle(run: { phase: string; sequence: number | null }): string {
  return run.sequence === null ? run.phase : `${run.phase} ${run.sequence}`;
}
