// Lets a test start a job later than it is, and have it look for new comments more often.
const [now, every] = [Date.now, setInterval];
const ahead = Number(process.env.TEST_MINUTES_LATER ?? 0) * 60_000;
Date.now = () => now() + ahead;
if (process.env.TEST_IMPATIENT) globalThis.setInterval = (work, ms) => every(work, Math.min(ms, 300));
