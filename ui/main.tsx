import { createRoot } from 'react-dom/client';
import { takeToken } from './api.ts';
import { App } from './app.tsx';

takeToken();
// A new link that is pasted into this tab differs only in its fragment, which loads nothing by itself.
addEventListener('hashchange', () => takeToken() && location.reload());
createRoot(document.getElementById('root') as HTMLElement).render(<App />);
