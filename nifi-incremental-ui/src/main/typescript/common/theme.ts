import { useEffect, useState } from 'preact/hooks';

const CHANGED = 'themechange';

/** NiFi marks its own page with a class, whether the user or the system chose the theme. */
export function followTheme(): void {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const nifi = window.parent === window ? undefined : window.parent.document.body;
  const apply = () => {
    const dark = nifi ? nifi.matches('.darkMode, .dark-theme') : system.matches;
    document.documentElement.dataset.theme = dark ? 'dark' : 'light';
    dispatchEvent(new Event(CHANGED));
  };
  if (nifi) {
    new MutationObserver(apply).observe(nifi, { attributeFilter: ['class'] });
  }
  system.addEventListener('change', apply);
  apply();
}

/** For what is drawn on a canvas, which style sheets do not reach. */
export function useTheme(): string | undefined {
  const [theme, setTheme] = useState(document.documentElement.dataset.theme);
  useEffect(() => {
    const update = () => setTheme(document.documentElement.dataset.theme);
    addEventListener(CHANGED, update);
    return () => removeEventListener(CHANGED, update);
  }, []);
  return theme;
}

export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--page-${name}`);
}
