import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Button } from './Controls';
import { count } from './format';
import type { Grid, Load, Note, RowCounts } from './model';
import { Empty } from './States';

export interface Field<T> {
  title: string;
  show: (row: T) => ComponentChildren;
  numeric?: boolean;
}

const PORTION = 100;

/** Shows a long list a portion at a time. */
export function usePortion<T>(all: readonly T[]): [T[], ComponentChildren] {
  const [shown, setShown] = useState(PORTION);
  const more = all.length > shown && (
    <Button press={() => setShown(shown * 4)}>{`Show more of ${count(all.length)}`}</Button>
  );
  return [all.slice(0, shown), more];
}

export function Listing<T>({ rows, fields, empty }: { rows: readonly T[]; fields: Field<T>[]; empty: string }) {
  const [shown, more] = usePortion(rows);
  if (rows.length === 0) {
    return <Empty>{empty}</Empty>;
  }
  return (
    <div class="scroller">
      <table class="listing">
        <thead>
          <tr>
            {fields.map((field) => (
              <th key={field.title} scope="col" class={field.numeric ? 'numeric' : undefined}>
                {field.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row, index) => (
            <tr key={index}>
              {fields.map((field) => (
                <td key={field.title} class={field.numeric ? 'numeric' : undefined}>
                  {field.show(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

export const COUNT_FIELDS: Field<{ rows: RowCounts }>[] = (
  [
    ['Read', 'read'],
    ['Inserted', 'inserted'],
    ['Updated', 'updated'],
    ['Deleted', 'deleted'],
    ['Skipped', 'skipped'],
  ] as const
).map(([title, name]) => ({ title, show: (load) => count(load.rows[name]), numeric: true }));

export const LOAD_FIELDS: Field<Load>[] = [
  { title: 'Branch', show: (load) => load.suffix },
  { title: 'From', show: (load) => load.windowStart },
  { title: 'To', show: (load) => load.windowEnd },
  ...COUNT_FIELDS,
];

export function NoteText({ note }: { note: Note }) {
  return note.level === 'WARNING' ? <span class="warning">Warning: {note.text}</span> : note.text;
}

interface RowGridProps {
  grid: Grid;
  sort?: { column: string | null; descending: boolean; by: (column: string) => void };
}

export function RowGrid({ grid, sort }: RowGridProps) {
  const order = sort?.descending ? 'descending' : 'ascending';
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="scroller rows" aria-label="Result" tabIndex={0}>
      <table class="listing">
        <thead>
          <tr>
            {grid.columns.map((column) => (
              <th key={column} scope="col" aria-sort={sort?.column === column ? order : undefined}>
                {sort ? (
                  <button type="button" class="sorter" onClick={() => sort.by(column)}>
                    {column}
                  </button>
                ) : (
                  column
                )}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {grid.rows.map((row, index) => (
            <tr key={index}>
              {row.map((value, column) => (
                <td key={column} title={value !== null && value.length > 40 ? value : undefined}>
                  {value ?? <span class="null">NULL</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {grid.rows.length === 0 && <Empty>No rows.</Empty>}
    </section>
  );
}
