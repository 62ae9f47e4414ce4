import { type KeyboardEvent, useId, useState } from "react";
import { chordOf } from "../lib/chord";
import styles from "./Completions.module.css";
import { Dim } from "./Dim";

/** Choosing a completion replaces the field's whole text with `text`. */
export type Completion = { label: string; about: string; text: string };

/** A list to show over a field, which keeps the focus: arrows move, Tab or Enter chooses, Escape hides. */
export function useCompletions(text: string, offered: Completion[], choose: (text: string) => void) {
  const id = useId();
  const [place, setPlace] = useState({ text, index: 0, hidden: false });
  const { index, hidden } = place.text === text ? place : { index: 0, hidden: false };
  const current = hidden ? undefined : offered[index];

  /** Handles a key if it is one of the list's, and returns whether it was. */
  function handleKey(event: KeyboardEvent) {
    if (!current) return false;
    const chord = chordOf(event);
    if (chord === "Enter" || chord === "Tab") choose(current.text);
    else if (chord === "Escape") setPlace({ text, index, hidden: true });
    else if (chord === "ArrowDown" || chord === "ArrowUp") {
      const step = chord === "ArrowDown" ? 1 : offered.length - 1;
      setPlace({ text, index: (index + step) % offered.length, hidden });
    } else return false;
    event.preventDefault();
    return true;
  }

  const list = current && (
    <div id={id} className={styles.completions} role="listbox" aria-label="Completions">
      {offered.map((completion) => (
        <div
          key={completion.label}
          id={completion === current ? `${id}-current` : undefined}
          ref={completion === current ? reveal : undefined}
          role="option"
          tabIndex={-1}
          aria-selected={completion === current}
          onMouseDown={(event) => {
            event.preventDefault();
            choose(completion.text);
          }}
        >
          <code>{completion.label}</code> <Dim>{completion.about}</Dim>
        </div>
      ))}
    </div>
  );
  return {
    list,
    handleKey,
    field: current && { "aria-controls": id, "aria-activedescendant": `${id}-current` },
  };
}

const reveal = (option: HTMLElement | null) => void option?.scrollIntoView({ block: "nearest" });
