import { useState } from 'preact/hooks';
import { get } from '../common/api';
import { Button, Select, Tabs } from '../common/Controls';
import type { TableFacts } from '../common/model';
import { Await, Empty } from '../common/States';
import { useLoad } from '../common/useLoad';
import { NextRunSql } from './NextRunSql';
import { Overview } from './Overview';
import { RowPreview } from './RowPreview';

const PARTS = ['Overview', 'Rows', 'Next run'] as const;

export function TableView() {
  const [picked, setPicked] = useState<string>();
  const [part, setPart] = useState<(typeof PARTS)[number]>('Overview');
  const [version, setVersion] = useState(0);
  const made = useLoad(() => get<{ names: string[]; maySeeRows: boolean }>('objects'), '', version);
  return (
    <Await loaded={made}>
      {({ names, maySeeRows }) => {
        const object = names.find((name) => name === picked) ?? names[0];
        if (object === undefined) {
          return (
            <Empty>
              No table or view is known yet. A name that depends on the run appears once a run has reached FinishJob.
            </Empty>
          );
        }
        return (
          <>
            <div class="toolbar">
              <Select label="Table or view" options={names} value={object} choose={setPicked} />
              <Button press={() => setVersion(version + 1)}>Refresh</Button>
            </div>
            <Tabs label="Parts" tabs={PARTS} chosen={part} choose={setPart}>
              {part === 'Next run' ? (
                <NextRunSql object={object} version={version} />
              ) : (
                <Contents
                  key={object}
                  object={object}
                  version={version}
                  rows={part === 'Rows'}
                  maySeeRows={maySeeRows}
                />
              )}
            </Tabs>
          </>
        );
      }}
    </Await>
  );
}

function Contents({
  object,
  version,
  rows,
  maySeeRows,
}: {
  object: string;
  version: number;
  rows: boolean;
  maySeeRows: boolean;
}) {
  const facts = useLoad(() => get<TableFacts>('table', { object }), object, version);
  if (rows && !maySeeRows) {
    return <Empty>Seeing rows needs the right to modify this processor, and to read its connection pool.</Empty>;
  }
  return (
    <Await loaded={facts}>
      {(found) => {
        if (found.shape.state === 'MISSING') {
          return <Empty>{object} does not exist yet. The job's next run or deploy makes it.</Empty>;
        }
        return rows ? (
          <RowPreview object={object} version={version} columns={found.shape.columns.map((column) => column.name)} />
        ) : (
          <Overview object={object} version={version} facts={found} />
        );
      }}
    </Await>
  );
}
