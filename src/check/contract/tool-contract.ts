import type { Contract, ToolSignature } from '../../program/contract.ts';
import { digest } from '../../program/digest.ts';
import { NO_EFFECTS, toolEffects } from './effects.ts';
import { OF_A_TOOL } from './errors.ts';
import { toolGuarantees } from './guarantees.ts';

export function toolContract(signature: ToolSignature): Contract {
  const { name, input, output, needs, once = false } = signature;
  return {
    inputs: input,
    outputs: output,
    results: ['pass'],
    errors: OF_A_TOOL,
    effects: { ...NO_EFFECTS, ...toolEffects(signature) },
    bounds: { agent_turns: 0, commands: needs === 'exec' ? 1 : 0, depth: 0, usd: 0 },
    guarantees: toolGuarantees(signature),
    hash: digest({ name, input, output, needs, once }),
  };
}
