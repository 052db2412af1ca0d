import type { ComponentChildren } from 'preact';

interface TabsProps<T extends string> {
  label: string;
  tabs: readonly T[];
  chosen: T;
  choose: (tab: T) => void;
  children: ComponentChildren;
}

export function Tabs<T extends string>({ label, tabs, chosen, choose, children }: TabsProps<T>) {
  const move = (event: KeyboardEvent) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    const index = (tabs.indexOf(chosen) + (step ?? 0) + tabs.length) % tabs.length;
    const next = tabs[index];
    if (step && next) {
      choose(next);
      (event.currentTarget as HTMLElement).querySelectorAll('button')[index]?.focus();
    }
  };
  return (
    <>
      <div class="tabs" role="tablist" aria-label={label} onKeyDown={move}>
        {tabs.map((tab) => (
          <button
            key={tab}
            type="button"
            role="tab"
            class="tab"
            aria-selected={tab === chosen}
            tabIndex={tab === chosen ? 0 : -1}
            onClick={() => choose(tab)}
          >
            {tab}
          </button>
        ))}
      </div>
      <div role="tabpanel" aria-label={chosen}>
        {children}
      </div>
    </>
  );
}

interface SelectProps {
  label: string;
  options: readonly string[];
  value: string;
  choose: (option: string) => void;
}

export function Select({ label, options, value, choose }: SelectProps) {
  return (
    <label class="field">
      {label}
      <select class="input" value={value} onChange={(event) => choose(event.currentTarget.value)}>
        {options.map((option) => (
          <option key={option} value={option}>
            {option}
          </option>
        ))}
      </select>
    </label>
  );
}

export function Button({ press, disabled, children }: { press: () => void; disabled?: boolean; children: string }) {
  return (
    <button type="button" class="button" disabled={disabled} onClick={press}>
      {children}
    </button>
  );
}
