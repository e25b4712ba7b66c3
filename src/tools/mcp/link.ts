import type { Transport } from '@modelcontextprotocol/client';

/** The way to one server, with what the protocol cannot say about it. */
export interface Link {
  transport: Transport;
  /** What ended it, in words that follow the server's name. */
  fault(): string | undefined;
  /** Masked. */
  stderr(): string;
  /** Once it is closed, the protected paths that its program had made, which were moved away. */
  violation?(): string | undefined;
  /** Never rejects, and leaves no process behind. */
  close(): Promise<void>;
}
