import { useState } from "react";

/** Like `useState`, for text that this browser keeps. `null` until it is first set. */
export function useRemembered(name: string): [string | null, (text: string) => void] {
  const [text, setText] = useState(() => recall(name));
  return [
    text,
    (next) => {
      setText(next);
      remember(name, next);
    },
  ];
}

export const recall = (name: string) => localStorage.getItem(`muster.${name}`);

export const remember = (name: string, text: string) => localStorage.setItem(`muster.${name}`, text);
