// Runs in the worker. The regular expressions are JavaScript's own, so it needs no WebAssembly and no eval.

import { createHighlighterCoreSync, type GrammarState } from "shiki/core";
import { createJavaScriptRegexEngine } from "shiki/engine/javascript";
import { withoutEnd } from "../model/lines";
import { languageOf } from "./languages";
import { CHUNK, type Kind, type Reply, type Request, type Token } from "./protocol";
import { THEME } from "./theme";

const LONGEST_LINE = 1000;
const STATES_KEPT = 5000;

const highlighter = createHighlighterCoreSync({
  themes: [THEME],
  langs: [],
  engine: createJavaScriptRegexEngine({ forgiving: true }),
});

/** The grammar's state at the start of each chunk. */
const states = new Map<string, GrammarState | undefined>();

export async function tokenize({ source, path, firstChunk, lines }: Request): Promise<Reply> {
  const language = languageOf(path);
  if (!language) return null;
  if (!highlighter.getLoadedLanguages().includes(language.name))
    await highlighter.loadLanguage(language.grammar);
  if (states.size > STATES_KEPT) states.clear();

  const keyOf = (step: number) => `${language.name} ${source} ${firstChunk + step}`;
  const last = Math.ceil(lines.length / CHUNK) - 1;
  let step = last;
  while (step > 0 && !states.has(keyOf(step))) step--;
  for (; ; step++) {
    const text = lines
      .slice(step * CHUNK, (step + 1) * CHUNK)
      .map(withoutEnd)
      .join("\n");
    const tokens = highlighter.codeToTokensBase(text, {
      lang: language.name,
      theme: THEME.name,
      grammarState: states.get(keyOf(step)),
      tokenizeMaxLineLength: LONGEST_LINE,
      // No limit for a line, because the first one also compiles the grammar. The page ends a worker that takes
      // too long.
      tokenizeTimeLimit: 0,
    });
    states.set(keyOf(step + 1), highlighter.getLastGrammarState(tokens));
    if (step >= last) return tokens.map(compact);
  }
}

function compact(tokens: { content: string; color?: string }[]): Token[] {
  let end = 0;
  return tokens.flatMap(({ content, color }): Token[] => {
    end += content.length;
    return color && color !== "plain" ? [[end - content.length, end, color as Kind]] : [];
  });
}
