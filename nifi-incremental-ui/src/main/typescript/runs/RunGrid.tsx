import { useLayoutEffect, useRef } from 'preact/hooks';
import { counted, duration, runTitle, time, words } from '../common/format';
import type { Cell, RunSummary, Status } from '../common/model';

const MOVES: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1, Home: -Infinity, End: Infinity };
const LEGEND: Status[] = ['SUCCESS', 'RETRIED', 'FAILED'];
const LABEL_EVERY = 5;

interface Props {
  /** Oldest first. */
  runs: RunSummary[];
  opened?: string;
  open: (runId: string) => void;
}

/** A column for each run and a row for each processor. The keyboard moves along the first row. */
export function RunGrid({ runs, opened, open }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const newest = runs.at(-1)?.runId;
  const focusable = runs.some((run) => run.runId === opened) ? opened : newest;
  useLayoutEffect(() => scroller.current?.scrollTo({ left: scroller.current.scrollWidth }), [newest]);
  const move = (event: KeyboardEvent, from: number) => {
    const step = MOVES[event.key];
    if (step) {
      event.preventDefault();
      scroller.current?.querySelectorAll('button')[Math.max(0, Math.min(runs.length - 1, from + step))]?.focus();
    }
  };
  return (
    <>
      <div class="scroller" ref={scroller}>
        <table class="run-grid">
          <thead>
            <tr>
              <td />
              {runs.map((run, index) => (
                <th key={run.runId} scope="col">
                  {(runs.length - 1 - index) % LABEL_EVERY === 0 && (
                    <span class="tick">{run.sequence ?? time(run.startedAt).slice(11, 16)}</span>
                  )}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            <tr class="whole">
              <th scope="row">Run</th>
              {runs.map((run, index) => (
                <td key={run.runId} data-opened={run.runId === opened}>
                  <button
                    type="button"
                    class="square"
                    data-status={run.status}
                    title={`${runTitle(run)}: ${words(run.status)}, ${time(run.startedAt)}, ${duration(run.millis)}`}
                    aria-pressed={run.runId === opened}
                    tabIndex={run.runId === focusable ? 0 : -1}
                    onClick={() => open(run.runId)}
                    onKeyDown={(event) => move(event, index)}
                  />
                </td>
              ))}
            </tr>
            {processorsOf(runs).map((processor) => (
              <tr key={processor.processorId}>
                <th scope="row">
                  {processor.name} <span class="subtitle">{processor.type !== processor.name && processor.type}</span>
                </th>
                {runs.map((run) => (
                  // biome-ignore lint/a11y/useKeyWithClickEvents: the button at the top of the column opens the same run
                  <td key={run.runId} data-opened={run.runId === opened} onClick={() => open(run.runId)}>
                    <Square cell={run.cells.find((cell) => cell.processorId === processor.processorId)} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <p class="legend">
        {LEGEND.map((status) => (
          <span key={status}>
            <span class="square" data-status={status} /> {words(status)}
          </span>
        ))}
        <span>
          <span class="square" /> not reached
        </span>
        <span>Choose a run to open it.</span>
      </p>
    </>
  );
}

function Square({ cell }: { cell?: Cell }) {
  const label = cell
    ? `${words(cell.status)}, ${duration(cell.millis)}, ${counted(cell.changed, 'row')} changed`
    : 'not reached';
  return <span class="square" role="img" data-status={cell?.status} title={label} aria-label={label} />;
}

/** In the order of the flow, which each run shows a part of. Newer runs give the names. */
function processorsOf(runs: RunSummary[]): Cell[] {
  const ordered: Cell[] = [];
  for (const run of runs.toReversed()) {
    let place = 0;
    for (const cell of run.cells) {
      const known = ordered.findIndex((other) => other.processorId === cell.processorId);
      if (known < 0) {
        ordered.splice(place, 0, cell);
      }
      place = known < 0 ? place + 1 : Math.max(place, known + 1);
    }
  }
  return ordered;
}
