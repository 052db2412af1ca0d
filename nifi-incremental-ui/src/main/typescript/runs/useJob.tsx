import type { ComponentChildren } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { get } from '../common/api';
import { Select } from '../common/Controls';
import type { Now } from '../common/model';
import { type Loaded, useLoad } from '../common/useLoad';

const POLL_MILLIS = 3000;

export interface JobChoice {
  /** The chosen job; null if no run has passed the processor. */
  job: Loaded<string | null>;
  picker: ComponentChildren;
  now: Now;
}

/** Polls only NiFi. Views read the warehouse again when the version changes, so an open page keeps none awake. */
export function useJob(): JobChoice {
  const [now, setNow] = useState<Now>();
  const [picked, setPicked] = useState<string>();
  useEffect(() => {
    // The views show it when NiFi does not answer.
    const poll = () => document.hidden || get<Now>('now').then(setNow, () => undefined);
    const timer = setInterval(poll, POLL_MILLIS);
    poll();
    return () => clearInterval(timer);
  }, []);
  const jobs = useLoad(() => get<string[]>('jobs'), '', now?.version);
  const job = jobs.value && (jobs.value.find((name) => name === picked) ?? jobs.value[0] ?? null);
  return {
    job: { ...jobs, value: job },
    picker: job && <Select label="Job" options={jobs.value ?? []} value={job} choose={setPicked} />,
    now: now ?? { active: [], version: 0 },
  };
}

export const NO_RUNS = 'No run has been recorded yet. Runs that pass this processor appear once they reach FinishJob.';
