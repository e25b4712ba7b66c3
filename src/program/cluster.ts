/** The config's `cluster`. It is no part of a run's pinned settings, since its URL may hold a password. */
export interface ClusterSettings {
  /** `HOST:PORT`. */
  temporal: string;
  postgres: string;
  /** Projects that share the servers differ in it. */
  name: string;
  namespace: string;
  /** For Temporal. The paths are of PEM files. */
  tls?: boolean | { ca?: string; cert?: string; key?: string; server_name?: string };
  /** How long a silent worker keeps its work. */
  lease_seconds: number;
}

export const CLUSTER_DEFAULTS = { name: 'heddle', namespace: 'default', lease_seconds: 30 };
