import { get } from '../common/api';
import { NoteText } from '../common/Listing';
import type { NextRun } from '../common/model';
import { Await, Empty, Section } from '../common/States';
import { useLoad } from '../common/useLoad';
import { Sql } from '../runs/Timeline';

export function NextRunSql({ object, version }: { object: string; version: number }) {
  const next = useLoad(() => get<NextRun>('next-run', { object }), object, version);
  return (
    <Await loaded={next}>
      {({ parameters, notes, stages }) => {
        const given = Object.entries(parameters).map(([name, value]) => `${name} = ${value}`);
        return (
          <>
            <p class="intro">
              A dry run of this processor{given.length > 0 && `, with ${given.join(', ')} as in the last run`}. Nothing
              was written. A real run leaves out the statements for which it finds no rows.
            </p>
            {notes.map((note) => (
              <p key={note.text}>
                <NoteText note={note} />
              </p>
            ))}
            {stages.length === 0 && <Empty>It would write nothing.</Empty>}
            {stages.map((stage, index) => (
              <Section key={index} title={stage.name}>
                <Sql stage={stage} />
              </Section>
            ))}
          </>
        );
      }}
    </Await>
  );
}
