export { receiptFor } from './proof/receipt.ts';
export { traceOf } from './proof/trace.ts';
export { verifyFile, verifyRun } from './proof/verify.ts';
