import type { MouseEvent } from "react";

const NAME = /(?<![\p{L}\p{N}_$])[\p{L}_$][\p{L}\p{N}_$]*/gu;

export const namesIn = (text: string): string[] => text.match(NAME) ?? [];

export function nameAtPointer({ clientX, clientY }: MouseEvent): string | undefined {
  // WebKit lacks the standard `caretPositionFromPoint`.
  const caret = document.caretRangeFromPoint?.(clientX, clientY);
  const position = caret ? undefined : document.caretPositionFromPoint?.(clientX, clientY);
  const [node, offset = 0] = caret
    ? [caret.startContainer, caret.startOffset]
    : [position?.offsetNode, position?.offset];
  if (!(node instanceof Text)) return undefined;
  return [...node.data.matchAll(NAME)].find(
    ({ 0: name, index }) => index <= offset && offset <= index + name.length,
  )?.[0];
}
