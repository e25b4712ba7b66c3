import { expect, test } from 'vitest';
import { scripting } from './script.fixture.ts';

const THROW = "throw new Error('Lost.')";

test.each([
  `async function main() { ${THROW} }; main()`,
  `async function main() { await agent('a'); ${THROW} }; main(); return 1`,
  `[1].forEach(async () => { await agent('a'); ${THROW} })`,
  `const kept = (async function () { ${THROW} })(); await agent('a')`,
  `class A { static async #go() { ${THROW} } static go() { A.#go() } }; A.go()`,
  `({ async ['go']() { ${THROW} } }).go()`,
  `agent('a').then(() => { ${THROW} })`,
  `Promise.all([(async () => { ${THROW} })()])`,
  `new Promise(() => { ${THROW} })`,
  `await new Promise(async () => { ${THROW} })`,
])('a throw that nothing awaits fails the script: %s', async (script) => {
  const { error } = await scripting().run(`\n${script}`);
  expect(error).toMatchObject({ code: 'RUN-008' });
  expect(error.message).toContain('w.js:2: Nothing awaited or caught Error: Lost.');
});

test('a throw that is handled, however late, is no failure', async () => {
  const { outputs, error } = await scripting().run(`
    const fail = async () => { ${THROW} }
    const early = fail()
    await agent('a')
    try { await early } catch {}
    fail().catch(() => {})
    class Own extends Promise {}
    try { await Own.reject(1) } catch {}
    await Promise.race([1, agent('b').then(fail)])
    await Promise.any([fail(), 1])
    await fail().finally(() => {}).catch(() => {})
    return [(await Promise.allSettled([fail()]))[0].status, await parallel([fail]), early instanceof Promise]`);
  expect(error).toBeUndefined();
  expect(outputs.result).toEqual(['rejected', [null], true]);
});

test('work that a script does not await is done to its end', async () => {
  const { run, addresses } = scripting();
  const summary = await run("async function main() { await agent('a'); await agent('b') }\nmain()\nreturn 1");
  expect(summary.outputs.result).toBe(1);
  expect(await addresses(summary)).toEqual(['w#1', 'w#1/agent#1', 'w#1/agent#2']);
});

test('async functions of every form keep their meaning', async () => {
  const { outputs, error } = await scripting().run(`
    const order = []
    const hoisted = await sum(1)
    export async function sum(a, b = (async () => 2)()) /* ) */
    { var a = a + await b; return a + arguments.length }
    const curried = async a => async b => a + b
    const block = async () => {}
    ;[1].forEach(async (n) => order.push(n))
    const next = async () => {}
    (order).push(2)
    class A { async get() { return this.n } }
    class B extends A { n = 5; async async() { return super.get() } own = async () => this.n }
    const down = async function again(n) { return n ? again(n - 1) : 'end' }
    async function* count() { yield 1 }
    for await (const n of count()) order.push(\`\${await (async () => n)()}\`)
    const late = await (async ({ x }) => x)().catch((error) => error.name)
    return [hoisted, await (await curried(1))(2), await new B().async(), await new B().own(), await down(2), order, late]`);
  expect(error).toBeUndefined();
  expect(outputs.result).toEqual([4, 3, 5, 5, 'end', [1, 2, '1'], 'TypeError']);
});
