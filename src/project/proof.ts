export { receiptFor } from './proof/receipt.ts';
export { traceOf } from './proof/trace.ts';
