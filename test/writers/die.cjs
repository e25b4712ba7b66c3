// Preloaded, it kills its process in place of the Nth program that it starts or file that it renames.
const childProcess = require('node:child_process');
const fs = require('node:fs');

let left = Number(process.env.DIE_AT);
for (const [owner, name] of [
  [childProcess, 'spawn'],
  [childProcess, 'execFile'],
  [fs, 'renameSync'],
]) {
  owner[name] = new Proxy(owner[name], {
    apply(real, self, args) {
      if (--left === 0) process.kill(process.pid, 'SIGKILL');
      return Reflect.apply(real, self, args);
    },
  });
}
require('node:module').syncBuiltinESMExports();
