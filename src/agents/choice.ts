import type { RunStart } from '../journal/events.ts';
import type { Program, Role } from '../program/program.ts';
import type { ModelChoice, Tier } from '../program/settings.ts';

function listOf(model: string | undefined): string[] | undefined {
  return model === undefined ? undefined : [model];
}

type Pinned = { start: Pick<RunStart, 'model' | 'foundModel'>; program: Program };

export function modelChoice({ start, program }: Pinned, role: Role, tier: Tier, ofStep?: string[]): ModelChoice {
  const override = role.complexity_overrides?.[tier];
  const configured = ofStep ?? override?.model ?? role.model ?? program.settings.model;
  return {
    model: listOf(start.model) ?? configured ?? listOf(start.foundModel),
    temperature: override?.temperature ?? role.temperature,
    reasoning: override?.reasoning ?? role.reasoning,
  };
}
