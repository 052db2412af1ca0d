import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { get } from '../common/api';
import { Button, Select } from '../common/Controls';
import type { Now, Report, Runs } from '../common/model';
import { Await, Empty, Section } from '../common/States';
import { useLoad } from '../common/useLoad';
import { OpenRuns } from './OpenRuns';
import { ReportView } from './ReportView';
import { RunCharts } from './RunCharts';
import { RunGrid } from './RunGrid';
import { NO_RUNS, useJob } from './useJob';

export function RunsView() {
  const { job, picker, now } = useJob();
  return (
    <Await loaded={job}>
      {(name) =>
        name === null ? (
          <>
            <OpenRuns active={now.active} unfinished={[]} />
            <Empty>{NO_RUNS}</Empty>
          </>
        ) : (
          <JobRuns key={name} job={name} picker={picker} now={now} />
        )
      }
    </Await>
  );
}

function JobRuns({ job, picker, now }: { job: string; picker: ComponentChildren; now: Now }) {
  const [limit, setLimit] = useState('50');
  const [cursors, setCursors] = useState<string[]>([]);
  const [opened, setOpened] = useState<string>();
  const before = cursors.at(-1);
  const page = useLoad(
    () => get<Runs>('runs', before ? { job, limit, before } : { job, limit }),
    `${limit} ${before}`,
    now.version,
  );
  const oldest = page.value?.more ? page.value.runs.at(-1)?.startedAt : undefined;
  return (
    <>
      <div class="toolbar">
        {picker}
        <Select label="Runs" options={['50', '200', '1000']} value={limit} choose={setLimit} />
        <Button disabled={!oldest} press={() => oldest && setCursors([...cursors, oldest])}>
          Older
        </Button>
        <Button disabled={!before} press={() => setCursors(cursors.slice(0, -1))}>
          Newer
        </Button>
        <Button press={page.reload}>Refresh</Button>
      </div>
      <Await loaded={page}>
        {({ runs, unfinished, mayExpire }) => (
          <>
            <OpenRuns
              active={now.active.filter(({ entry }) => entry.job === job)}
              unfinished={unfinished.filter(
                (run) =>
                  run.status === 'RUNNING' ||
                  (!runs.some((ended) => ended.runId === run.runId) && run.number >= (runs.at(-1)?.sequence ?? 0)),
              )}
              expiry={mayExpire ? { job, done: page.reload } : undefined}
            />
            {runs.length === 0 ? (
              <Empty>{NO_RUNS}</Empty>
            ) : (
              <>
                <Section title="Recent runs">
                  <RunGrid runs={runs.toReversed()} opened={opened} open={setOpened} />
                </Section>
                {opened ? (
                  <OpenedRun job={job} run={opened} close={() => setOpened(undefined)} />
                ) : (
                  <RunCharts runs={runs} open={setOpened} />
                )}
              </>
            )}
          </>
        )}
      </Await>
    </>
  );
}

function OpenedRun({ job, run, close }: { job: string; run: string; close: () => void }) {
  const report = useLoad(() => get<Report>('run', { job, run }), run);
  return (
    <section class="opened" aria-label="Run" aria-live="polite">
      <Button press={close}>Close</Button>
      <Await loaded={report}>{(found) => <ReportView key={run} report={found} />}</Await>
    </section>
  );
}
