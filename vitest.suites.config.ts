import { defineConfig } from 'vitest/config';

// Each folder of test/ is a suite that installs programs or starts servers, and has its own npm script.
export default defineConfig({
  test: { include: ['test/*/**/*.test.ts'], testTimeout: 600_000, hookTimeout: 900_000, fileParallelism: false },
});
