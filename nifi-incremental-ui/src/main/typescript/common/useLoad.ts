import { useEffect, useState } from 'preact/hooks';

export interface Loaded<T> {
  value?: T;
  error?: unknown;
  busy: boolean;
  reload: () => void;
}

/**
 * Loads a value. A new key means another value, so the old one goes at once. On a reload or a new version it stays in
 * sight until the new one is there.
 */
export function useLoad<T>(load: () => Promise<T>, key: string, version: unknown = 0): Loaded<T> {
  const [attempt, setAttempt] = useState(0);
  const [state, setState] = useState<{ key: string; value?: T; error?: unknown; busy: boolean }>({ key, busy: true });
  useEffect(() => {
    let wanted = true;
    setState((old) => (old.key === key ? { ...old, busy: true } : { key, busy: true }));
    load().then(
      (value) => wanted && setState({ key, value, busy: false }),
      (error) => wanted && setState({ key, error, busy: false }),
    );
    return () => {
      wanted = false;
    };
  }, [key, version, attempt]);
  return { ...(state.key === key ? state : { busy: true }), reload: () => setAttempt((last) => last + 1) };
}
