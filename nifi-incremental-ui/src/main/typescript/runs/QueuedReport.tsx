import { fetchJson, Problem } from '../common/api';
import type { Report } from '../common/model';
import { Await } from '../common/States';
import { useLoad } from '../common/useLoad';
import { ReportView } from './ReportView';

/** View Content. NiFi's own API gives the content, and checks the right to see it. */
export function QueuedReport({ address }: { address: string }) {
  const report = useLoad(() => readReport(address), address);
  return (
    <main class="page">
      <Await loaded={report}>{(found) => <ReportView report={found} />}</Await>
    </main>
  );
}

async function readReport(address: string): Promise<Report> {
  const { pathname, search } = new URL(address, location.href);
  const content = await fetchJson<Partial<Report> | undefined>(location.origin + pathname + search);
  const lists = [content?.items, content?.loads, content?.notes, content?.stages];
  if (content?.formatVersion !== 1 || !content.parameters || !lists.every(Array.isArray)) {
    throw new Problem('This content is no report of a run.', 'Choose another viewer in the list above.');
  }
  return content as Report;
}
