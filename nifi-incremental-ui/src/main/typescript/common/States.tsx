import type { ComponentChildren } from 'preact';
import { Problem } from './api';
import { words } from './format';
import type { Status } from './model';
import type { Loaded } from './useLoad';

export function Await<T>({ loaded, children }: { loaded: Loaded<T>; children: (value: T) => ComponentChildren }) {
  if (loaded.error !== undefined) {
    return <Trouble error={loaded.error} retry={loaded.reload} />;
  }
  if (loaded.value === undefined) {
    return (
      <p class="loading" role="status">
        Loading…
      </p>
    );
  }
  return <>{children(loaded.value)}</>;
}

export function Trouble({ error, retry }: { error: unknown; retry?: () => void }) {
  return (
    <div class="trouble" role="alert">
      <p>{error instanceof Error ? error.message : String(error)}</p>
      {error instanceof Problem && <p class="remedy">{error.remedy}</p>}
      {retry && (
        <button type="button" class="button" onClick={retry}>
          Try again
        </button>
      )}
    </div>
  );
}

export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function Badge({ status }: { status: Status }) {
  return (
    <span class="badge" data-status={status}>
      {words(status)}
    </span>
  );
}

export function Section({ title, children }: { title: string; children: ComponentChildren }) {
  return (
    <section class="section" aria-label={title}>
      <h2 class="heading">{title}</h2>
      {children}
    </section>
  );
}
