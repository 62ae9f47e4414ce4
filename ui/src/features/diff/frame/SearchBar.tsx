import { ChevronDown, ChevronUp, X } from "lucide-react";
import type { KeyboardEvent } from "react";
import { Input } from "../../../kit/Field";
import { chordOf, isComposing } from "../../../lib/chord";
import { REPEATABLE } from "../../../lib/gestures";
import { toProblem } from "../../../lib/problem";
import { MATCH_LIMIT } from "../model/search";
import { useReview } from "../state/useReview";
import { IconButton } from "./buttons";
import styles from "./Toolbar.module.css";

export function SearchBar() {
  const { search, matches, viewport } = useReview();
  const { count, index, step } = matches;

  function close() {
    matches.close();
    viewport.list.current?.focus();
  }

  function onKeyDown(event: KeyboardEvent<HTMLInputElement>) {
    const keys: Record<string, () => void> = {
      Enter: () => step(1),
      "Shift+Enter": () => step(-1),
      "Mod+f": search.open,
      Escape: close,
    };
    const act = !isComposing(event.nativeEvent) && keys[chordOf(event)];
    if (!act) return;
    event.preventDefault();
    act();
  }

  return (
    <search className={styles.search}>
      <Input
        ref={search.field}
        autoFocus
        aria-label="Search the diff"
        placeholder="Search the diff"
        value={search.query ?? ""}
        onChange={(event) => {
          matches.noteOrigin();
          search.setQuery(event.target.value);
        }}
        onFocus={matches.forgetOrigin}
        onKeyDown={onKeyDown}
      />
      <output>
        {search.error && `The search failed: ${toProblem(search.error).message}`}
        {search.pattern &&
          (count === 0 ? "No matches" : `${index + 1} of ${count}${count === MATCH_LIMIT ? "+" : ""}`)}
      </output>
      <IconButton {...REPEATABLE} label="Previous match" disabled={count === 0} onClick={() => step(-1)}>
        <ChevronUp size={14} />
      </IconButton>
      <IconButton {...REPEATABLE} label="Next match" disabled={count === 0} onClick={() => step(1)}>
        <ChevronDown size={14} />
      </IconButton>
      <IconButton label="Close the search" onClick={close}>
        <X size={14} />
      </IconButton>
    </search>
  );
}
