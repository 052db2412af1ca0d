import type { ComponentChildren } from 'preact';
import { get } from '../common/api';
import { Button } from '../common/Controls';
import type { Lineage } from '../common/model';
import { Await, Empty } from '../common/States';
import { useLoad } from '../common/useLoad';
import { NO_RUNS, useJob } from '../runs/useJob';
import { LineageGraph } from './LineageGraph';

export function LineageView() {
  const { job, picker, now } = useJob();
  return (
    <Await loaded={job}>
      {(name) =>
        name === null ? <Empty>{NO_RUNS}</Empty> : <JobLineage job={name} picker={picker} version={now.version} />
      }
    </Await>
  );
}

function JobLineage({ job, picker, version }: { job: string; picker: ComponentChildren; version: number }) {
  const lineage = useLoad(() => get<Lineage>('lineage', { job }), job, version);
  return (
    <>
      <div class="toolbar">
        {picker}
        <Button press={lineage.reload}>Refresh</Button>
      </div>
      <Await loaded={lineage}>
        {(found) =>
          found.nodes.length === 0 ? (
            <Empty>The job's recent runs made no table or view.</Empty>
          ) : (
            <LineageGraph lineage={found} />
          )
        }
      </Await>
    </>
  );
}
