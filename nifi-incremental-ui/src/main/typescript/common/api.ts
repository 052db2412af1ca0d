export const componentId = new URLSearchParams(location.search).get('id') ?? '';

export class Problem extends Error {
  constructor(
    problem: string,
    readonly remedy: string,
  ) {
    super(problem);
  }
}

type Parameters = Record<string, string>;

export function get<T>(path: string, parameters: Parameters = {}): Promise<T> {
  return fetchJson(addressOf(path, parameters));
}

export function post<T>(path: string, parameters: Parameters, body: object = {}): Promise<T> {
  const token = /(?:^|; )__Secure-Request-Token=([^;]*)/.exec(document.cookie)?.[1] ?? '';
  return fetchJson(addressOf(path, parameters), {
    method: 'POST',
    headers: { 'Content-Type': 'application/json', 'Request-Token': token },
    body: JSON.stringify(body),
  });
}

export async function fetchJson<T>(address: string, request: RequestInit = {}): Promise<T> {
  const response = await fetch(address, { ...request, mode: 'same-origin' }).catch(() => {
    throw new Problem('NiFi did not answer.', 'Check that it is running.');
  });
  if (response.status === 401) {
    throw new Problem('Your session has ended.', 'Reload the page to log in again.');
  }
  const body = await response.json().catch(() => undefined);
  if (!response.ok) {
    throw new Problem(body?.problem ?? `NiFi answered with the status ${response.status}.`, body?.remedy ?? '');
  }
  return body;
}

function addressOf(path: string, parameters: Parameters): string {
  return `api/${path}?${new URLSearchParams({ ...parameters, id: componentId })}`;
}
