import { ArrowLeft } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef, useState } from "react";
import type { TaskRef } from "../../../api/client";
import type { ChangedFunction, Occurrence, RevisionNumber } from "../../../api/types";
import { Button } from "../../../kit/Button";
import { Dialog } from "../../../kit/Dialog";
import { Dim } from "../../../kit/Dim";
import { Input } from "../../../kit/Field";
import { chordOf } from "../../../lib/chord";
import { withSigns } from "../../../lib/invisible";
import { closeDialog } from "../../../state/dialogs";
import { FileAtLine } from "./FileAtLine";
import styles from "./Navigator.module.css";
import { Uses } from "./Uses";

/** A place that the reader has navigated to. */
export type Stop =
  | { kind: "choice"; functions: ChangedFunction[]; names: string[] }
  | { kind: "uses"; name: string; untouchedOnly?: boolean }
  | { kind: "file"; at: Occurrence };

type Props = { task: TaskRef; revision: RevisionNumber; start: Stop };

function titleOf(stop: Stop) {
  if (stop.kind === "choice") return "Find a name";
  if (stop.kind === "file") return `${stop.at.path}:${stop.at.line}`;
  return stop.untouchedOnly ? `Callers of ${stop.name} that the change didn't touch` : stop.name;
}

/** Goes from a name to its definition and its uses, and back. The diff stays as it is underneath. */
export function Navigator({ task, revision, start }: Props) {
  const [trail, setTrail] = useState([start]);
  const [typed, setTyped] = useState("");
  const body = useRef<HTMLDivElement>(null);
  const stop = trail.at(-1) ?? start;
  const go = (next: Stop) => setTrail([...trail, next]);
  const back = () => setTrail(trail.length > 1 ? trail.slice(0, -1) : trail);
  // What had the focus has gone with the last stop.
  useEffect(() => body.current?.focus(), [stop]);

  function onKeyDown(event: KeyboardEvent) {
    const chord = chordOf(event);
    if (event.target instanceof HTMLInputElement) {
      if (chord === "Enter" && typed.trim()) go({ kind: "uses", name: typed.trim() });
    } else if (chord === "Backspace") back();
    else if (chord === "ArrowDown" || chord === "j") moveFocus(event, 1);
    else if (chord === "ArrowUp" || chord === "k") moveFocus(event, -1);
  }

  function moveFocus(event: KeyboardEvent, by: 1 | -1) {
    const entries = [...(body.current?.querySelectorAll<HTMLElement>("li > button") ?? [])];
    if (entries.length > 0) event.preventDefault();
    entries[Math.max(0, entries.indexOf(document.activeElement as HTMLElement) + by)]?.focus();
  }

  return (
    <Dialog title={withSigns(titleOf(stop))} wide onClose={closeDialog}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the controls inside it. */}
      <div ref={body} className={styles.navigator} tabIndex={-1} onKeyDown={onKeyDown}>
        <div className={styles.bar}>
          <Button size="small" keyHint="Backspace" disabled={trail.length === 1} onClick={back}>
            <ArrowLeft size={13} />
            Back
          </Button>
          <Input
            aria-label="Name"
            placeholder="Another name"
            value={typed}
            onChange={(event) => setTyped(event.target.value)}
          />
        </div>
        {stop.kind === "choice" && <Choice {...stop} go={go} />}
        {stop.kind === "uses" && (
          <Uses task={task} revision={revision} {...stop} onOpen={(at) => go({ kind: "file", at })} />
        )}
        {stop.kind === "file" && (
          <FileAtLine task={task} at={stop.at} onName={(name) => go({ kind: "uses", name })} />
        )}
        <Dim>
          In revision {revision}. This goes by name, so it includes other things that are called the same.
        </Dim>
      </div>
    </Dialog>
  );
}

function Choice({ functions, names, go }: Extract<Stop, { kind: "choice" }> & { go: (stop: Stop) => void }) {
  return (
    <>
      <ul className={styles.places}>
        {functions.map(({ name, removed }) => (
          <li key={name}>
            <button type="button" onClick={() => go({ kind: "uses", name, untouchedOnly: true })}>
              <span>
                Untouched callers of <code>{withSigns(name)}</code>, which is {removed ? "removed" : "edited"}
              </span>
            </button>
          </li>
        ))}
      </ul>
      <ul className={styles.names}>
        {names.map((name) => (
          <li key={name}>
            <Button size="small" onClick={() => go({ kind: "uses", name })}>
              <code>{withSigns(name)}</code>
            </Button>
          </li>
        ))}
      </ul>
    </>
  );
}
