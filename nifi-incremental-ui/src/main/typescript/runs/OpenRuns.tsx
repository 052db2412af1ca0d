import { useState } from 'preact/hooks';
import { post } from '../common/api';
import { Button } from '../common/Controls';
import { ago, count, since } from '../common/format';
import { Listing } from '../common/Listing';
import type { Active, Status, Unfinished } from '../common/model';
import { Badge, Section, Trouble } from '../common/States';

interface Expiry {
  job: string;
  done: () => void;
}

interface OpenRun {
  runId: string;
  numbered?: Unfinished;
  places: Active[];
}

/** Runs that have not ended: those that the sequence table knows, and those that this node's processors hold. */
export function OpenRuns({
  active,
  unfinished,
  expiry,
}: {
  active: Active[];
  unfinished: Unfinished[];
  expiry?: Expiry;
}) {
  const ids = new Set([...unfinished.map((run) => run.runId), ...active.map(({ entry }) => entry.runId)]);
  const runs: OpenRun[] = [...ids].map((runId) => ({
    runId,
    numbered: unfinished.find((run) => run.runId === runId),
    places: active.filter(({ entry }) => entry.runId === runId),
  }));
  if (runs.length === 0) {
    return null;
  }
  return (
    <Section title="Not finished">
      <Listing
        rows={runs}
        empty=""
        fields={[
          {
            title: 'Run',
            show: (run) => <span title={run.runId}>{run.numbered?.number ?? run.runId.slice(0, 8)}</span>,
          },
          { title: 'State', show: (run) => <Badge status={stateOf(run)} /> },
          { title: 'Started', show: (run) => run.numbered && ago(run.numbered.age) },
          { title: 'Where', show: (run) => <Whereabouts run={run} /> },
          {
            title: 'Action',
            show: (run) =>
              expiry &&
              run.numbered?.status === 'RUNNING' && <Expire key={run.runId} run={run.numbered} expiry={expiry} />,
          },
        ]}
      />
    </Section>
  );
}

function stateOf({ numbered, places }: OpenRun): Status {
  return numbered?.status === 'EXPIRED' ? 'EXPIRED' : (places[0]?.entry.state ?? 'RUNNING');
}

function Whereabouts({ run: { numbered, places } }: { run: OpenRun }) {
  if (places.length === 0 && numbered) {
    return numbered.status === 'EXPIRED'
      ? 'It never reached FinishJob.'
      : `On another node, before a stopped processor, or gone. Its last sign of life was ${ago(numbered.quiet)}.`;
  }
  const lines = new Map<string, number>();
  for (const line of places.map(describe)) {
    lines.set(line, (lines.get(line) ?? 0) + 1);
  }
  return [...lines].map(([line, times]) => (
    <p key={line}>
      {line}
      {times > 1 && ` (${count(times)} flow files)`}
    </p>
  ));
}

function describe({ processor, entry }: Active): string {
  switch (entry.state) {
    case 'WORKING':
      return `Entered ${processor} ${entry.since ? since(entry.since) : ''}. ${entry.detail}`;
    case 'WAITING':
      return `Waits at ${processor} for ${entry.detail}.`;
    case 'QUEUED':
      return `In the queue of ${processor}.`;
  }
}

function Expire({ run, expiry }: { run: Unfinished; expiry: Expiry }) {
  const [asking, setAsking] = useState(false);
  const [error, setError] = useState<unknown>();
  const expire = () => post('expire', { job: expiry.job, run: run.runId }).then(expiry.done, setError);
  return (
    <>
      {asking && <p>It can then no longer write, and the job's next run starts.</p>}
      <div class="toolbar inline">
        <Button press={asking ? expire : () => setAsking(true)}>
          {asking ? `Expire run ${run.number}` : 'Expire'}
        </Button>
        {asking && <Button press={() => setAsking(false)}>Cancel</Button>}
      </div>
      {error !== undefined && <Trouble error={error} />}
    </>
  );
}
