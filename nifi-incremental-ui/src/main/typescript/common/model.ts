// The JSON of the servlet's records, and of a run's report.

export type RunStatus = 'RUNNING' | 'SUCCESS' | 'FAILED' | 'EXPIRED';
export type StepStatus = 'SUCCESS' | 'RETRIED' | 'FAILED';
export type StageStatus = 'SUCCESS' | 'FAILED' | 'ROLLED_BACK' | 'PLANNED';
export type ItemStatus = 'PENDING' | 'SUCCESS' | 'FAILED' | 'MISSING';
export type ActivityState = 'WORKING' | 'WAITING' | 'QUEUED';
export type Status = RunStatus | StepStatus | StageStatus | ItemStatus | ActivityState;

export interface Component {
  name: string;
  type: string;
  service: boolean;
  mayModify: boolean;
  problems: string[];
}

export interface RowCounts {
  read: number;
  inserted: number;
  updated: number;
  deleted: number;
  skipped: number;
}

export interface Cell {
  processorId: string;
  name: string;
  type: string;
  status: StepStatus;
  millis: number;
  changed: number;
}

export interface RunSummary {
  runId: string;
  sequence: number | null;
  phase: string;
  status: RunStatus;
  startedAt: string;
  millis: number;
  rows: RowCounts;
  cells: Cell[];
}

/** Its ages are in seconds. */
export interface Unfinished {
  runId: string;
  number: number;
  status: RunStatus;
  age: number;
  quiet: number;
}

export interface Runs {
  runs: RunSummary[];
  more: boolean;
  unfinished: Unfinished[];
  mayExpire: boolean;
}

export interface Active {
  processor: string;
  entry: { runId: string; job: string; state: ActivityState; since: string | null; detail: string };
}

export interface Now {
  active: Active[];
  version: number;
}

export interface RunError {
  processor: string;
  stage: string;
  code: string;
  cause: string;
  remedy: string;
}

export interface Stage {
  processor: string;
  name: string;
  sql: string;
  status: StageStatus;
  rows: number;
  startedAt: string;
  millis: number;
  queryId: string | null;
}

export interface Step {
  processorId: string;
  name: string;
  label: string;
  status: StepStatus;
  startedAt: string;
  millis: number;
}

export interface Note {
  processor: string;
  level: 'INFO' | 'WARNING';
  text: string;
}

export interface Load {
  suffix: string;
  windowStart: string | null;
  windowEnd: string | null;
  rows: RowCounts;
}

export interface Report {
  formatVersion: number;
  job: string;
  runId: string;
  phase: string;
  dryRun: boolean;
  sequence: number | null;
  parameters: Record<string, string>;
  status: RunStatus;
  startedAt: string;
  endedAt: string | null;
  error: RunError | null;
  items: { id: string; name: string; status: ItemStatus; rows: RowCounts; error: RunError | null }[];
  loads: (Load & { table: string })[];
  notes: Note[];
  stages: Stage[];
  /** Absent in a report of an earlier release. */
  steps?: Step[];
}

export interface Column {
  name: string;
  type: string;
}

export interface TableFacts {
  shape: { state: 'MISSING' | 'TABLE' | 'VIEW'; columns: Column[]; key: string[] };
  watermarks: { suffix: string; column: string; value: string; age: number | null }[];
  loads: (Load & { sequence: number | null; age: number })[];
  schemaChanges: { at: string; text: string }[];
}

export interface Grid {
  columns: string[];
  rows: (string | null)[][];
  more: boolean;
}

export interface NextRun {
  parameters: Record<string, string>;
  stages: Stage[];
  notes: Note[];
}

export interface LineageNode {
  id: string;
  name: string[];
  database: string | null;
  maker: {
    processorId: string;
    name: string;
    type: string;
    refreshedAt: string;
    changed: number;
    failed: boolean;
  } | null;
}

export interface Lineage {
  nodes: LineageNode[];
  edges: { from: string; to: string }[];
}
