import * as Radix from "@radix-ui/react-dialog";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { createStore, useStore } from "zustand";
import { hasWords, numberIn, wordsOf } from "../../api/search";
import type { Project, TaskDetail } from "../../api/types";
import { Button } from "../../kit/Button";
import dialog from "../../kit/Dialog.module.css";
import { chordLabel, Kbd } from "../../kit/Kbd";
import { chordOf, isComposing } from "../../lib/chord";
import { OVERLAY } from "../../lib/useHotkeys";
import { useTaskCommands } from "../useTaskCommands";
import { type Entry, useCommandGroups } from "./commands";
import { diffOnScreen, useCurrentTask } from "./currentTask";
import styles from "./Palette.module.css";
import { useFoundTasks } from "./tasks";

const palette = createStore(() => ({ isOpen: false }));
const setOpen = (isOpen: boolean) => palette.setState({ isOpen });

export function PaletteButton() {
  return (
    <Button className={styles.opener} onClick={() => setOpen(true)}>
      <Search size={13} />
      <span className={styles.prompt}>Search or jump to…</span>
      <Kbd chord="Mod+k" />
    </Button>
  );
}

/** A compact PaletteButton, for a crowded bar. */
export const PaletteIcon = () => (
  <Button
    variant="quiet"
    aria-label="Search or jump to"
    title={`Search or jump to  ${chordLabel("Mod+k")}`}
    onClick={() => setOpen(true)}
  >
    <Search size={15} />
  </Button>
);

/** `project` is the one on screen. */
export function Palette({ project }: { project: Project | undefined }) {
  // Unlike other keys, this one works while the person types.
  useEffect(() => {
    function onKeyDown(event: KeyboardEvent) {
      if (chordOf(event) !== "Mod+k") return;
      event.preventDefault();
      // It doesn't open over a dialog, because a command could replace the dialog and lose what was typed
      // there.
      setOpen(!palette.getState().isOpen && !document.querySelector(OVERLAY));
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  return useStore(palette).isOpen && <OpenPalette project={project} />;
}

function OpenPalette({ project }: { project: Project | undefined }) {
  const [opener] = useState(document.activeElement);
  const [text, setText] = useState("");
  const chosen = useRef<Entry>(undefined);
  const current = useCurrentTask(project);
  const groups = useCommandGroups(project);
  const found = useFoundTasks(project, text);
  const words = wordsOf(text);
  const list = useRef<HTMLDivElement>(null);
  const firstEntry = () => list.current?.querySelector<HTMLElement>("[role=option]");

  // Enter on an empty list takes the first result to arrive, so that typing ahead of the search works.
  const [isAwaitingResult, setAwaitingResult] = useState(false);
  useEffect(() => {
    if (!isAwaitingResult) return;
    const first = firstEntry();
    first?.click();
    if (first || !found.searching) setAwaitingResult(false);
  });

  function choose(entry: Entry) {
    chosen.current = entry;
    setOpen(false);
  }

  // Restores the focus before running the command, so that the command can move it, or open a dialog that
  // restores it later.
  function onClosed(event: Event) {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
    chosen.current?.run();
  }

  const tasks = <Group heading="Tasks" entries={found.tasks} onChoose={choose} />;
  const byNumber = numberIn(text) !== undefined;
  return (
    <Radix.Root open onOpenChange={setOpen}>
      <Radix.Portal>
        <div className={dialog.scrim} />
        <Radix.Content
          className={`${dialog.dialog} ${dialog.wide}`}
          aria-describedby={undefined}
          onEscapeKeyDown={(event) => isComposing(event) && event.preventDefault()}
          onCloseAutoFocus={onClosed}
        >
          <Radix.Title hidden>Command palette</Radix.Title>
          <Command
            className={styles.palette}
            label="Command or search"
            shouldFilter={false}
            vimBindings={false}
            loop
            onKeyDown={({ key, nativeEvent }) =>
              setAwaitingResult(
                key === "Enter" &&
                  !isComposing(nativeEvent) &&
                  !list.current?.querySelector("[aria-selected=true]"),
              )
            }
          >
            <div className={styles.field}>
              <Search size={15} />
              <Command.Input
                placeholder="Type a command, a task's number, or words from a task or a comment"
                value={text}
                onValueChange={setText}
              />
            </div>
            <Command.List ref={list} className={styles.list}>
              <Command.Empty className={styles.note}>
                {found.searching ? "Searching…" : "Nothing matches. Try fewer words, or a task's number."}
              </Command.Empty>
              {byNumber && tasks}
              {current && <CurrentTask task={current} words={words} onChoose={choose} />}
              {Object.entries(groups).map(([heading, entries]) => (
                <Group key={heading} heading={heading} entries={matching(entries, words)} onChoose={choose} />
              ))}
              {!byNumber && tasks}
              <Group heading="Comments" entries={found.comments} onChoose={choose} />
            </Command.List>
            {found.failed && (
              <p className={styles.note}>Comments and other projects could not be searched.</p>
            )}
          </Command>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

const MOST_IN_A_GROUP = 20;

const matching = (entries: Entry[], words: string[]) =>
  entries
    .filter(({ label, about = "", keywords = "" }) => hasWords(`${label} ${about} ${keywords}`, words))
    .slice(0, MOST_IN_A_GROUP);

type Choosing = { onChoose: (entry: Entry) => void };

function CurrentTask({ task, words, onChoose }: Choosing & { task: TaskDetail; words: string[] }) {
  const { commands } = useTaskCommands(task, diffOnScreen.getState().diff);
  const entries = commands.flat().map((command) => ({ id: command.label, ...command }));
  return (
    <Group heading={`#${task.id} ${task.title}`} entries={matching(entries, words)} onChoose={onChoose} />
  );
}

function Group({ heading, entries, onChoose }: Choosing & { heading: string; entries: Entry[] }) {
  if (entries.length === 0) return null;
  return (
    <Command.Group heading={heading}>
      {entries.map((entry) => (
        <Command.Item
          key={entry.id}
          className={styles.entry}
          value={entry.id}
          onSelect={() => onChoose(entry)}
        >
          <span>{entry.label}</span> <span className={styles.about}>{entry.about}</span>
          {entry.keyHint && <Kbd chord={entry.keyHint} />}
        </Command.Item>
      ))}
    </Command.Group>
  );
}
