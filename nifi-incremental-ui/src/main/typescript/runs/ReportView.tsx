import { duration, runTitle, time } from '../common/format';
import { COUNT_FIELDS, Listing, LOAD_FIELDS, NoteText } from '../common/Listing';
import type { Report } from '../common/model';
import { Badge, Section } from '../common/States';
import { Timeline } from './Timeline';

export function ReportView({ report }: { report: Report }) {
  const { error, items, loads, notes, endedAt } = report;
  const parameters = Object.entries(report.parameters);
  const failedFirst = items.toSorted((a, b) => Number(a.status === 'SUCCESS') - Number(b.status === 'SUCCESS'));
  return (
    <article class="report">
      <h2 class="title">
        {report.job}: {runTitle(report)} {report.dryRun && '(dry run) '}
        <Badge status={report.status} />
      </h2>
      <p class="subtitle">
        Started {time(report.startedAt)}
        {endedAt && ` · took ${duration(Date.parse(endedAt) - Date.parse(report.startedAt))}`} · {report.runId}
      </p>
      {error && (
        <div class="trouble">
          <p class="strong">
            {error.processor}
            {error.stage && `, stage ${error.stage}`} ({error.code})
          </p>
          <p>{error.cause}</p>
          <p class="remedy">{error.remedy}</p>
        </div>
      )}
      {items.length > 0 && (
        <Section title="Items">
          <Listing
            rows={failedFirst}
            empty=""
            fields={[
              { title: 'Item', show: (item) => item.name },
              { title: 'Status', show: (item) => <Badge status={item.status} /> },
              { title: 'Error', show: (item) => item.error && `${item.error.cause} ${item.error.remedy}` },
              ...COUNT_FIELDS,
            ]}
          />
        </Section>
      )}
      {loads.length > 0 && (
        <Section
          title={report.status === 'FAILED' && !report.dryRun ? 'Loads that committed before the failure' : 'Loads'}
        >
          <Listing rows={loads} empty="" fields={[{ title: 'Table', show: (load) => load.table }, ...LOAD_FIELDS]} />
        </Section>
      )}
      {notes.length > 0 && (
        <Section title="Notes">
          <Listing
            rows={notes}
            empty=""
            fields={[
              { title: 'Processor', show: (note) => note.processor },
              { title: 'Note', show: (note) => <NoteText note={note} /> },
            ]}
          />
        </Section>
      )}
      {parameters.length > 0 && (
        <Section title="Parameters">
          <Listing
            rows={parameters}
            empty=""
            fields={[
              { title: 'Name', show: ([name]) => name },
              { title: 'Value', show: ([, value]) => value },
            ]}
          />
        </Section>
      )}
      <Section title="Timeline">
        <Timeline report={report} />
      </Section>
    </article>
  );
}
