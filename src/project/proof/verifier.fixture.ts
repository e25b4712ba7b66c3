// Verifies a file in a process of its own, and says how much memory that took at the most.
import { verifyFile } from './verify.ts';

const [file, signer] = process.argv.slice(2);
const { ok } = await verifyFile(file, [signer]);
console.log(JSON.stringify({ ok, megabytes: process.resourceUsage().maxRSS / 1024 }));
