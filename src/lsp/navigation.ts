import { pathToFileURL } from 'node:url';
import { type DocumentSymbol, type Location, Range, SymbolKind } from 'vscode-languageserver';
import { type OpenFile, rangeOf } from './open-file.ts';
import { type Occurrence, symbolAt, symbolsOf } from './symbols.ts';

const locationOf = (file: OpenFile, symbol: Occurrence): Location => ({
  uri: file.document.uri,
  range: rangeOf(file, symbol),
});

export async function definitionAt(file: OpenFile, at: number): Promise<Location | null> {
  const symbols = symbolsOf(file);
  let symbol = symbolAt(symbols, at);
  // A field is defined by the step or the input that it is taken from.
  while (symbol?.kind === 'value' && symbol.name.includes('.')) symbol = symbolAt(symbols, symbol.start - 1);
  if (!symbol || symbol.kind === 'value') return null;
  const { kind, name } = symbol;
  if (kind === 'step' || kind === 'input') {
    const declared = symbols.find((one) => one.declares && one.kind === kind && one.name === name);
    return declared ? locationOf(file, declared) : null;
  }
  const path = (await (await file.draft()).lookUp(kind, name))?.path;
  return path ? { uri: pathToFileURL(path).href, range: Range.create(0, 0, 0, 0) } : null;
}

export function usesAt(file: OpenFile, at: number, withDeclaration: boolean): Location[] {
  const symbols = symbolsOf(file);
  const { kind, name } = symbolAt(symbols, at) ?? {};
  const uses = symbols.filter((one) => one.kind === kind && one.name === name && (withDeclaration || !one.declares));
  return uses.sort((a, b) => a.start - b.start).map((one) => locationOf(file, one));
}

export function outlineOf(file: OpenFile): DocumentSymbol[] {
  return symbolsOf(file)
    .filter(({ declares }) => declares)
    .map((symbol) => {
      const range = rangeOf(file, symbol);
      const kind = symbol.kind === 'step' ? SymbolKind.Function : SymbolKind.Variable;
      return { name: symbol.name, kind, range, selectionRange: range };
    });
}
