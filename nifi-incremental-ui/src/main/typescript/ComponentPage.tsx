import { useState } from 'preact/hooks';
import { get } from './common/api';
import { Tabs } from './common/Controls';
import type { Component } from './common/model';
import { Await } from './common/States';
import { useLoad } from './common/useLoad';
import { LineageView } from './lineage/LineageView';
import { QueryView } from './query/QueryView';
import { RunsView } from './runs/RunsView';
import { TableView } from './table/TableView';

type View = 'Runs' | 'Table' | 'Lineage' | 'Query';

const WITHOUT_OBJECT = ['StartJob', 'LoadSequence', 'FinishJob', 'ForEach', 'SqlTest'];

export function ComponentPage() {
  const component = useLoad(() => get<Component>('component'), '');
  return (
    <main class="page">
      <Await loaded={component}>{(found) => <Views component={found} />}</Await>
    </main>
  );
}

function viewsOf(component: Component): [View, ...View[]] {
  if (component.service) {
    return ['Query'];
  }
  return WITHOUT_OBJECT.includes(component.type) ? ['Runs', 'Lineage'] : ['Table', 'Runs', 'Lineage'];
}

function Views({ component }: { component: Component }) {
  const views = viewsOf(component);
  const [view, setView] = useState(views[0]);
  return (
    <>
      <h1 class="title">
        {component.name} <span class="subtitle">{component.type}</span>
      </h1>
      {component.problems.length > 0 && <p class="warning">It is not valid: {component.problems.join('; ')}</p>}
      <Tabs label="Views" tabs={views} chosen={view} choose={setView}>
        {view === 'Runs' && <RunsView />}
        {view === 'Table' && <TableView />}
        {view === 'Lineage' && <LineageView />}
        {view === 'Query' && <QueryView allowed={component.mayModify} />}
      </Tabs>
    </>
  );
}
