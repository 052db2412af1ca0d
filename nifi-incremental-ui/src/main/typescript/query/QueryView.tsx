import { useState } from 'preact/hooks';
import { post } from '../common/api';
import { count } from '../common/format';
import { RowGrid } from '../common/Listing';
import type { Grid } from '../common/model';
import { Await, Empty } from '../common/States';
import { useLoad } from '../common/useLoad';

const TABLES = `SELECT table_schema, table_name, table_type
FROM information_schema.tables
ORDER BY ALL`;

export function QueryView({ allowed }: { allowed: boolean }) {
  return allowed ? <Console /> : <Empty>Running a query needs the right to modify this service.</Empty>;
}

function Console() {
  const [draft, setDraft] = useState(TABLES);
  const [sent, setSent] = useState({ sql: TABLES, times: 0 });
  const grid = useLoad(() => post<Grid>('query', {}, { sql: sent.sql }), String(sent.times));
  const run = (event: Event) => {
    event.preventDefault();
    if (!grid.busy) {
      setSent({ sql: draft, times: sent.times + 1 });
    }
  };
  return (
    <>
      <form onSubmit={run}>
        <textarea
          class="input editor"
          aria-label="SQL"
          rows={7}
          spellcheck={false}
          value={draft}
          onInput={(event) => setDraft(event.currentTarget.value)}
          onKeyDown={(event) => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(event)}
        />
        <div class="toolbar">
          <button type="submit" class="button primary" aria-disabled={grid.busy}>
            Run
          </button>
          <span class="subtitle">Ctrl+Enter. One query that only reads, for 30 seconds at most.</span>
        </div>
      </form>
      <Await loaded={grid}>
        {(found) => (
          <>
            <p class="intro" role="status">
              {found.more
                ? `The first ${count(found.rows.length)} rows. There are more.`
                : `Rows: ${count(found.rows.length)}`}
            </p>
            <RowGrid grid={found} />
          </>
        )}
      </Await>
    </>
  );
}
