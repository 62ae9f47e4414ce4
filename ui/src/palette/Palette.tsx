import * as Radix from "@radix-ui/react-dialog";
import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { useTaskCommands } from "../actions/controls";
import { hasWords, numberIn, wordsOf } from "../api/search";
import type { Project, TaskDetail } from "../api/types";
import { createStore, useStore } from "../app/store";
import { Button } from "../components/Button";
import dialog from "../components/Dialog.module.css";
import { chordLabel, Kbd } from "../components/Kbd";
import { chordOf, isComposing } from "../keys/chord";
import { OVERLAY } from "../keys/useHotkeys";
import { type Entry, useCommandGroups } from "./commands";
import styles from "./Palette.module.css";
import { diffOnScreen, useCurrentTask } from "./subject";
import { useFoundTasks } from "./tasks";

const isOpen = createStore(false);

export function PaletteButton() {
  return (
    <Button className={styles.opener} onClick={() => isOpen.set(true)}>
      <Search size={13} />
      <span className={styles.prompt}>Search or jump to…</span>
      <Kbd chord="Mod+k" />
    </Button>
  );
}

/** For a bar that has no room for more. */
export const PaletteIcon = () => (
  <Button
    variant="quiet"
    aria-label="Search or jump to"
    title={`Search or jump to  ${chordLabel("Mod+k")}`}
    onClick={() => isOpen.set(true)}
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
      // Over a dialog it stays shut, since a command could replace what has been typed there.
      isOpen.set(!isOpen.get() && !document.querySelector(OVERLAY));
    }
    addEventListener("keydown", onKeyDown);
    return () => removeEventListener("keydown", onKeyDown);
  }, []);
  return useStore(isOpen) && <OpenPalette project={project} />;
}

function OpenPalette({ project }: { project: Project | undefined }) {
  const [opener] = useState(document.activeElement);
  const [text, setText] = useState("");
  const chosen = useRef<Entry>(undefined);
  const current = useCurrentTask(project);
  const groups = useCommandGroups(project);
  const found = useFoundTasks(project, text);
  const words = wordsOf(text);

  function choose(entry: Entry) {
    chosen.current = entry;
    isOpen.set(false);
  }

  // The command runs once the focus is back, so that it can move the focus, or open a dialog that returns it.
  function onClosed(event: Event) {
    event.preventDefault();
    if (opener instanceof HTMLElement) opener.focus();
    chosen.current?.run();
  }

  const tasks = <Group heading="Tasks" entries={found.tasks} onChoose={choose} />;
  const byNumber = numberIn(text) !== undefined;
  return (
    <Radix.Root open onOpenChange={isOpen.set}>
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
          >
            <div className={styles.field}>
              <Search size={15} />
              <Command.Input
                placeholder="Type a command, a task's number, or words from a task or a comment"
                value={text}
                onValueChange={setText}
              />
            </div>
            <Command.List className={styles.list}>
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
  const { commands } = useTaskCommands(task, diffOnScreen.get());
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
