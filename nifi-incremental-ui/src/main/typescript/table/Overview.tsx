import { get } from '../common/api';
import { ago, count, time } from '../common/format';
import { Listing, LOAD_FIELDS } from '../common/Listing';
import type { TableFacts } from '../common/model';
import { Await, Empty, Section } from '../common/States';
import { useLoad } from '../common/useLoad';

export function Overview({ object, version, facts }: { object: string; version: number; facts: TableFacts }) {
  const { shape } = facts;
  const pending = useLoad(() => get<{ count: number; what: string }[]>('pending', { object }), object, version);
  return (
    <div class="columns narrow-first">
      <Section title="Columns">
        <Listing
          rows={shape.columns}
          empty="It has no columns."
          fields={[
            {
              title: 'Name',
              show: ({ name }) => (
                <>
                  {name} {shape.key.includes(name) && <span class="badge">key</span>}
                </>
              ),
            },
            { title: 'Type', show: (column) => column.type },
          ]}
        />
      </Section>
      <div>
        <Section title="Watermarks">
          <Listing
            rows={facts.watermarks}
            empty="It is not loaded by a watermark, or holds no rows yet."
            fields={[
              { title: 'Branch', show: (mark) => mark.suffix || 'All rows' },
              { title: 'Column', show: (mark) => mark.column },
              { title: 'Watermark', show: (mark) => mark.value },
              { title: 'Age', show: (mark) => mark.age !== null && ago(mark.age) },
            ]}
          />
        </Section>
        <Section title="Pending changes">
          <Await loaded={pending}>
            {([found]) =>
              found ? (
                <p>
                  <span class="strong">{count(found.count)}</span> {found.what}.
                </p>
              ) : (
                <Empty>No stream or incremental view tells what is pending for it.</Empty>
              )
            }
          </Await>
        </Section>
        {shape.state === 'TABLE' && (
          <>
            <Section title="Recent loads">
              <Listing
                rows={facts.loads}
                empty="No load has been logged."
                fields={[
                  { title: 'When', show: (load) => ago(load.age) },
                  { title: 'Run', show: (load) => load.sequence },
                  ...LOAD_FIELDS,
                ]}
              />
            </Section>
            <Section title="Schema changes">
              <Listing
                rows={facts.schemaChanges}
                empty="No run in the history has changed its columns."
                fields={[
                  { title: 'When', show: (change) => time(change.at) },
                  { title: 'Change', show: (change) => change.text },
                ]}
              />
            </Section>
          </>
        )}
      </div>
    </div>
  );
}
