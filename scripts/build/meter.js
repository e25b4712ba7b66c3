// Makes WebAssembly read the clock as it works, so that whoever supplies the clock can stop it. Each call and each round
// of a loop burns a unit of fuel, a copy burns by its length, and the clock is read whenever the fuel runs out.

/** A few milliseconds' worth. */
const FUEL = 1_000_000;
const SECTION = { type: 1, import: 2, global: 6, code: 10 };
const [LOOP, IF, END, BR_TABLE, CALL, DROP, GLOBAL_GET, GLOBAL_SET] = [0x03, 0x04, 0x0b, 0x0e, 0x10, 0x1a, 0x23, 0x24];
const [I32_CONST, F32_CONST, F64_CONST, I32_LT_S, I32_SUB, I32_SHR_U] = [0x41, 0x43, 0x44, 0x48, 0x6b, 0x76];
const [I32, F64, NO_RESULT, MUTABLE] = [0x7f, 0x7c, 0x40, 1];
const [EXTENDED, LAST_TRUNCATION, MEMORY_COPY, MEMORY_FILL] = [0xfc, 7, 10, 11];

/** From which opcode to which, and how many numbers follow each. Any other instruction fails the build. */
const OPERANDS = [
  [0x00, 0x01, 0], // unreachable, nop
  [0x02, 0x04, 1], // block, loop, if
  [0x05, 0x05, 0], // else
  [0x0b, 0x0b, 0], // end
  [0x0c, 0x0d, 1], // br, br_if
  [0x0f, 0x0f, 0], // return
  [0x10, 0x10, 1], // call
  [0x11, 0x11, 2], // call_indirect
  [0x1a, 0x1b, 0], // drop, select
  [0x20, 0x24, 1], // locals and globals
  [0x28, 0x3e, 2], // loads and stores
  [0x3f, 0x42, 1], // the memory's size, and whole constants
  [0x45, 0xc4, 0], // arithmetic
];

/** LEB128, in the form that is right for a signed reader too. */
const encoded = (number) => (number < 64 ? [number] : [(number & 127) | 128, ...encoded(number >> 7)]);
const sized = (bytes) => Buffer.concat([Buffer.from(encoded(bytes.length)), bytes]);

class Reader {
  at = 0;

  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }

  byte() {
    return this.bytes[this.at++];
  }

  number() {
    const byte = this.byte();
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  take(length = this.number()) {
    return this.bytes.subarray(this.at, (this.at += length));
  }

  list(item, length = this.number()) {
    return Array.from({ length }, item);
  }
}

/** Reads one instruction, and says whether it starts a loop or copies. */
function pass(code) {
  const opcode = code.byte();
  const skip = (count) => void code.list(() => code.number(), count);
  if (opcode === F32_CONST || opcode === F64_CONST) return void code.take(opcode === F32_CONST ? 4 : 8);
  if (opcode === BR_TABLE) return skip(code.number() + 1);
  const extended = opcode === EXTENDED ? code.number() : undefined;
  if (extended <= LAST_TRUNCATION) return undefined;
  const isCopy = extended === MEMORY_COPY || extended === MEMORY_FILL;
  const count = isCopy
    ? extended === MEMORY_COPY
      ? 2
      : 1
    : OPERANDS.find(([a, b]) => a <= opcode && opcode <= b)?.[2];
  if (count === undefined) throw new Error(`The WebAssembly has an instruction that cannot be metered: ${opcode}`);
  skip(count);
  return isCopy ? 'copy' : opcode === LOOP ? 'loop' : undefined;
}

/** The number of the one imported function that takes nothing and gives a double. */
function clockIn(types, imports) {
  const signatures = types.list(() => [types.byte(), types.take(), types.take()]);
  const functions = imports.list(() => {
    const [, , kind, index] = [imports.take(), imports.take(), imports.byte(), imports.number()];
    if (kind === 0) return [signatures[index]];
    if (kind !== 2) throw new Error('The WebAssembly imports more than functions and a memory.');
    // A memory: its flags say whether it has a greatest size as well as a least.
    imports.list(() => imports.number(), 1 + (index & 1));
    return [];
  });
  const areClocks = functions.flat().map(([, takes, gives]) => takes.length === 0 && gives[0] === F64);
  if (areClocks.filter(Boolean).length !== 1) throw new Error('The WebAssembly has to import exactly one clock.');
  return areClocks.indexOf(true);
}

function meteredFunction(code, { tick, charge }) {
  code.list(() => [code.number(), code.byte()]);
  const pieces = [code.bytes.subarray(0, code.at), tick];
  let from = code.at;
  while (!code.isDone) {
    const start = code.at;
    const kind = pass(code);
    if (!kind) continue;
    const cut = kind === 'loop' ? code.at : start;
    pieces.push(code.bytes.subarray(from, cut), kind === 'loop' ? tick : charge);
    from = cut;
  }
  return sized(Buffer.concat([...pieces, code.bytes.subarray(from)]));
}

export function metered(wasm) {
  const file = new Reader(wasm);
  const header = file.take(8);
  const sections = new Map();
  while (!file.isDone) sections.set(file.byte(), file.take());
  const [types, imports, globals, code] = Object.values(SECTION).map((id) => new Reader(sections.get(id)));

  const count = globals.number();
  const [fuel, length] = [encoded(count), encoded(count + 1)];
  const global = [I32, MUTABLE, I32_CONST, 0, END];
  const own = globals.bytes.subarray(globals.at);
  sections.set(SECTION.global, Buffer.from([encoded(count + 2), ...own, global, global].flat()));

  const burn = (...amount) => [GLOBAL_GET, fuel, ...amount, I32_SUB, GLOBAL_SET, fuel];
  const refuel = [I32_CONST, encoded(FUEL), GLOBAL_SET, fuel, CALL, encoded(clockIn(types, imports)), DROP];
  const tick = [...burn(I32_CONST, 1), GLOBAL_GET, fuel, I32_CONST, 0, I32_LT_S, IF, NO_RESULT, ...refuel, END];
  const charge = [GLOBAL_SET, length, ...burn(GLOBAL_GET, length, I32_CONST, 4, I32_SHR_U), GLOBAL_GET, length];
  const additions = { tick: Buffer.from(tick.flat()), charge: Buffer.from(charge.flat()) };
  const functions = code.list(() => meteredFunction(new Reader(code.take()), additions));
  sections.set(SECTION.code, Buffer.concat([Buffer.from(encoded(functions.length)), ...functions]));

  return Buffer.concat([header, ...[...sections].flatMap(([id, bytes]) => [Buffer.of(id), sized(bytes)])]);
}
