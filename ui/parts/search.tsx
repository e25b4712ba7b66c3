import { type ReactNode, useEffect, useRef } from 'react';
import { go, here, useParam } from '../router.tsx';
import { Icon } from './icon.tsx';

/** Edits the address's `q`. The key `/` jumps to it. */
export function Search({ label }: { label: string }): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => {
    function jump(event: KeyboardEvent): void {
      if (event.key !== '/' || event.target === input.current) return;
      event.preventDefault();
      input.current?.focus();
    }
    addEventListener('keydown', jump);
    return () => removeEventListener('keydown', jump);
  }, []);
  return (
    <div className="search">
      <Icon name="search" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={useParam('q') ?? ''}
        onChange={({ target }) => go(here({ q: target.value, before: undefined }), { replace: true })}
      />
      <kbd>/</kbd>
    </div>
  );
}
