import { useMutation } from "@tanstack/react-query";
import type { KeyboardEvent, ReactNode } from "react";
import type { TaskRef } from "../api/client";
import { Button } from "../kit/Button";
import { type Completion, useCompletions } from "../kit/Completions";
import { TextArea } from "../kit/Field";
import { chordOf, isComposing } from "../lib/chord";
import { useDraft } from "../state/drafts";
import styles from "./Composer.module.css";

type Props = {
  /** The field's accessible name. */
  label: string;
  placeholder?: string;
  submitLabel: string;
  /** If it rejects, the problem is shown and the text stays. */
  onSubmit: (text: string) => unknown;
  /** Adds Cancel, which discards the text. Escape calls it too, but keeps the draft. */
  onCancel?: () => void;
  /** Another way to send the text, with a button of its own. */
  alternative?: { label: string; onSubmit: (text: string) => unknown };
  complete?: (text: string) => Completion[];
  allowEmpty?: boolean;
  autoFocus?: boolean;
  /** More controls, before the buttons. */
  children?: ReactNode;
};

export type TextComposerProps = Props & { text: string; setText: (text: string) => void };

/** The text is stored with the task, under `draftKey`, until it is sent or cancelled. */
export function Composer({ task, draftKey, ...props }: Props & { task: TaskRef; draftKey: string }) {
  const [text, setText] = useDraft(task, draftKey);
  return <TextComposer {...props} text={text} setText={setText} />;
}

/** Enter sends and Shift+Enter breaks the line. An Enter that confirms an IME composition does neither. */
export function TextComposer(props: TextComposerProps) {
  const { text, setText, label, placeholder = label, submitLabel, onSubmit, onCancel, alternative } = props;
  const sending = useMutation({
    mutationFn: async (send: Props["onSubmit"]) => {
      await send(text.trim());
      setText("");
    },
  });
  const completions = useCompletions(text, props.complete?.(text) ?? [], setText);
  const ready = (props.allowEmpty || text.trim() !== "") && !sending.isPending;

  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event.nativeEvent) || completions.handleKey(event)) return;
    const chord = chordOf(event);
    if (chord === "Enter" || chord === "Mod+Enter") {
      event.preventDefault();
      if (ready) sending.mutate(onSubmit);
    } else if (chord === "Escape") {
      event.preventDefault();
      event.currentTarget.blur();
      onCancel?.();
    }
  }

  return (
    <div className={styles.composer}>
      {completions.list}
      <TextArea
        {...completions.field}
        aria-label={label}
        placeholder={placeholder}
        value={text}
        readOnly={sending.isPending}
        autoFocus={props.autoFocus}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className={styles.buttons}>
        {props.children}
        {alternative && (
          <Button size="small" disabled={!ready} onClick={() => sending.mutate(alternative.onSubmit)}>
            {alternative.label}
          </Button>
        )}
        {onCancel && (
          <Button
            variant="quiet"
            size="small"
            onClick={() => {
              setText("");
              onCancel();
            }}
          >
            Cancel
          </Button>
        )}
        <Button
          variant={ready ? "primary" : "plain"}
          size="small"
          keyHint="Enter"
          disabled={!ready}
          busy={sending.isPending}
          onClick={() => sending.mutate(onSubmit)}
        >
          {submitLabel}
        </Button>
      </div>
    </div>
  );
}
