import { useState } from 'preact/hooks';
import { post } from '../common/api';
import { Button, Select } from '../common/Controls';
import { count } from '../common/format';
import { RowGrid } from '../common/Listing';
import type { Grid } from '../common/model';
import { Await } from '../common/States';
import { useLoad } from '../common/useLoad';

const PAGE_SIZE = 50;
const TESTS: Record<string, string> = {
  equals: 'EQUALS',
  'differs from': 'DIFFERS',
  'is at least': 'AT_LEAST',
  'is at most': 'AT_MOST',
  contains: 'CONTAINS',
  'is NULL': 'IS_NULL',
  'is not NULL': 'IS_NOT_NULL',
};

interface Filter {
  column: string;
  test: string;
  value: string;
}

export function RowPreview({ object, version, columns }: { object: string; version: number; columns: string[] }) {
  const [query, setQuery] = useState({
    filters: [] as Filter[],
    sort: null as string | null,
    descending: false,
    page: 0,
  });
  const { filters, sort, descending, page } = query;
  const grid = useLoad(
    () =>
      post<Grid>(
        'rows',
        { object },
        { ...query, filters: filters.map((filter) => ({ ...filter, test: TESTS[filter.test] })) },
      ),
    object,
    JSON.stringify([query, version]),
  );
  const filterBy = (others: Filter[]) => setQuery({ ...query, filters: others, page: 0 });
  const sortBy = (column: string) =>
    setQuery({ ...query, sort: column, descending: column === sort && !descending, page: 0 });
  const shown = grid.value?.rows.length ?? 0;
  return (
    <>
      <FilterForm columns={columns} add={(filter) => filterBy([...filters, filter])} />
      <div class="toolbar">
        <Button disabled={page === 0} press={() => setQuery({ ...query, page: page - 1 })}>
          Previous
        </Button>
        <Button disabled={!grid.value?.more} press={() => setQuery({ ...query, page: page + 1 })}>
          Next
        </Button>
        <span role="status">
          {grid.busy
            ? 'Loading…'
            : shown > 0 && `Rows ${count(page * PAGE_SIZE + 1)} to ${count(page * PAGE_SIZE + shown)}`}
        </span>
        {filters.map((filter, index) => (
          <button
            key={index}
            type="button"
            class="button chip"
            title="Remove this filter"
            onClick={() => filterBy(filters.toSpliced(index, 1))}
          >
            {filter.column} {filter.test} {filter.value} ×
          </button>
        ))}
      </div>
      <Await loaded={grid}>{(found) => <RowGrid grid={found} sort={{ column: sort, descending, by: sortBy }} />}</Await>
    </>
  );
}

function FilterForm({ columns, add }: { columns: string[]; add: (filter: Filter) => void }) {
  const [draft, setDraft] = useState<Filter>({ column: columns[0] ?? '', test: 'equals', value: '' });
  const takesValue = !draft.test.endsWith('NULL');
  const submit = (event: Event) => {
    event.preventDefault();
    add(takesValue ? draft : { ...draft, value: '' });
    setDraft({ ...draft, value: '' });
  };
  return (
    <form class="toolbar" onSubmit={submit}>
      <Select
        label="Column"
        options={columns}
        value={draft.column}
        choose={(column) => setDraft({ ...draft, column })}
      />
      <Select
        label="Test"
        options={Object.keys(TESTS)}
        value={draft.test}
        choose={(test) => setDraft({ ...draft, test })}
      />
      <label class="field">
        Value
        <input
          class="input"
          disabled={!takesValue}
          value={draft.value}
          onInput={(event) => setDraft({ ...draft, value: event.currentTarget.value })}
        />
      </label>
      <button type="submit" class="button primary">
        Add filter
      </button>
    </form>
  );
}
