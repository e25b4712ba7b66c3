import type { Transport } from '@modelcontextprotocol/client';

/** The way to one server, with what the protocol cannot say about it. */
export interface Link {
  transport: Transport;
  /** What ended it, in words that follow the server's name. */
  fault(): string | undefined;
  /** Masked. */
  stderr(): string;
  /** Never rejects, and leaves no process behind. */
  close(): Promise<void>;
}
