const ARCHITECTURES: Record<string, { audit: number; socket: number }> = {
  x64: { audit: 0xc000003e, socket: 41 },
  arm64: { audit: 0xc00000b7, socket: 198 },
};
const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
const [CALL, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, REFUSE] = [0x7fff0000, 0x00050001];
const [AF_UNIX, IO_URING_SETUP, X32_CALLS] = [1, 425, 0x40000000];

/** A BPF program under which no Unix socket can be opened. Socket pairs, which pipes to children are, still work. */
export function noUnixSockets(): Buffer | undefined {
  const native = ARCHITECTURES[process.arch];
  if (!native) return undefined;
  // Each is an operation, its operand, and how many to skip if it holds and if it does not.
  const instructions: [number, number, number?, number?][] = [
    [LOAD, ARCHITECTURE],
    [IF_EQUAL, native.audit, 0, 7],
    [LOAD, CALL],
    [IF_AT_LEAST, X32_CALLS, 5],
    [IF_EQUAL, IO_URING_SETUP, 4],
    [IF_EQUAL, native.socket, 0, 2],
    [LOAD, FIRST_ARGUMENT],
    [IF_EQUAL, AF_UNIX, 1],
    [RETURN, ALLOW],
    [RETURN, REFUSE],
  ];
  const program = Buffer.alloc(instructions.length * 8);
  for (const [index, [operation, operand, ifTrue = 0, ifFalse = 0]] of instructions.entries()) {
    program.writeUInt16LE(operation, index * 8);
    program.set([ifTrue, ifFalse], index * 8 + 2);
    program.writeUInt32LE(operand, index * 8 + 4);
  }
  return program;
}
