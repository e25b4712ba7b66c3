import manifest from '../../../package.json' with { type: 'json' };

/** How Heddle introduces itself, as a client and as a server. */
export const IDENTITY = { name: 'heddle', version: manifest.version };
