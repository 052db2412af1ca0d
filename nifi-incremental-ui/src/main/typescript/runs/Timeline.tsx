import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { counted, duration } from '../common/format';
import { usePortion } from '../common/Listing';
import type { Report, Stage, Status } from '../common/model';
import { Badge, Empty } from '../common/States';

interface Span {
  name: string;
  status: Status;
  start: number;
  end: number;
}

interface Visit extends Span {
  label: string;
  stages: Stage[];
}

/** Each processor opens to its statements, and each statement to its SQL. What failed starts out open. */
export function Timeline({ report }: { report: Report }) {
  const visits = visitsOf(report);
  const start = Date.parse(report.startedAt);
  const whole = { start, end: visits.reduce((end, visit) => Math.max(end, visit.end), start + 1) };
  const [shown, more] = usePortion(visits);
  if (visits.length === 0) {
    return <Empty>The run has passed no processor yet.</Empty>;
  }
  return (
    <div class="timeline">
      {shown.map((visit, index) => (
        <Line
          key={index}
          span={visit}
          whole={whole}
          note={visit.label === visit.name ? '' : visit.label}
          amount={counted(visit.stages.length, 'statement')}
        >
          {() =>
            visit.stages.length === 0 ? (
              <Empty>No statements to show.</Empty>
            ) : (
              visit.stages.map((stage, position) => (
                <Line key={position} span={spanOf(stage)} whole={whole} note="" amount={counted(stage.rows, 'row')}>
                  {() => <Sql stage={stage} />}
                </Line>
              ))
            )
          }
        </Line>
      ))}
      {more}
    </div>
  );
}

export function Sql({ stage }: { stage: Stage }) {
  return (
    <pre class="sql">
      {stage.sql || '-- The SQL is left out, to keep the report small.'}
      {stage.queryId && `\n-- query id ${stage.queryId}`}
    </pre>
  );
}

interface LineProps {
  span: Span;
  whole: Pick<Span, 'start' | 'end'>;
  note: string;
  amount: string;
  children: () => ComponentChildren;
}

function Line({ span, whole, note, amount, children }: LineProps) {
  const [open, setOpen] = useState(span.status === 'FAILED');
  const share = (millis: number) => `${Math.max(0, (100 * millis) / (whole.end - whole.start))}%`;
  return (
    <details open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="line">
        <span class="name">
          {span.name} <span class="subtitle">{note}</span>
        </span>
        <Badge status={span.status} />
        <span class="numeric">{amount}</span>
        <span class="numeric">{duration(span.end - span.start)}</span>
        <span class="track">
          <span
            class="bar"
            data-status={span.status}
            style={{ left: share(span.start - whole.start), width: share(span.end - span.start) }}
          />
        </span>
      </summary>
      {open && children()}
    </details>
  );
}

function spanOf({
  name,
  status,
  startedAt,
  millis,
}: {
  name: string;
  status: Status;
  startedAt: string;
  millis: number;
}): Span {
  return { name, status, start: Date.parse(startedAt), end: Date.parse(startedAt) + millis };
}

/** A stage belongs to the last step of its label that began before it. An older report has stages alone. */
function visitsOf(report: Report): Visit[] {
  const byLabel = new Map<string, Visit[]>();
  const add = (visit: Visit) => {
    byLabel.set(visit.label, [...(byLabel.get(visit.label) ?? []), visit]);
    return visit;
  };
  for (const step of report.steps ?? []) {
    add({ ...spanOf(step), label: step.label, stages: [] });
  }
  for (const stage of report.stages) {
    const span = spanOf(stage);
    const visit =
      byLabel.get(stage.processor)?.findLast((earlier) => earlier.start <= span.start) ??
      add({ ...span, name: stage.processor, label: stage.processor, status: 'SUCCESS', stages: [] });
    visit.stages.push(stage);
    visit.end = Math.max(visit.end, span.end);
    if (stage.status === 'FAILED' && visit.label === report.error?.processor) {
      visit.status = 'FAILED';
    }
  }
  return [...byLabel.values()].flat().sort((a, b) => a.start - b.start);
}
