import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type FormEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import { chordOf, isComposing } from "../keys/chord";
import { Button } from "./Button";
import { classes } from "./classes";
import styles from "./Dialog.module.css";

type Props = {
  title: string;
  onClose: () => void;
  /** Called for the footer's submit button, Mod+Enter, and Enter in a one-line field. */
  onSubmit?: () => void;
  footer?: ReactNode;
  wide?: boolean;
  children: ReactNode;
};

/** Escape hides a field's completions before it closes the dialog. */
const isCompleting = ({ target }: Event) =>
  target instanceof Element && target.matches("[aria-activedescendant]");

/** Open for as long as it is mounted. */
export function Dialog({ title, onClose, onSubmit, footer, wide, children }: Props) {
  const [opener] = useState(document.activeElement);

  function submit(event: FormEvent) {
    event.preventDefault();
    // React passes events up through portals, to the form of a dialog that this one is over.
    event.stopPropagation();
    onSubmit?.();
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key === "Enter" && isComposing(event.nativeEvent)) {
      if (event.target instanceof HTMLInputElement) event.preventDefault();
    } else if (chordOf(event) === "Mod+Enter") {
      // Caught on its way down, or a menu's button that has the focus would take it as Enter.
      event.preventDefault();
      event.currentTarget.querySelector<HTMLButtonElement>("[type=submit]")?.click();
    }
  }

  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <div className={styles.scrim} />
        <Radix.Content
          className={classes(styles.dialog, wide && styles.wide)}
          aria-describedby={undefined}
          // A stray click must not throw away what was typed.
          onInteractOutside={(event) => onSubmit && event.preventDefault()}
          onEscapeKeyDown={(event) => (isComposing(event) || isCompleting(event)) && event.preventDefault()}
          onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
        >
          <form className={styles.form} onSubmit={submit} onKeyDownCapture={onKeyDown}>
            <Radix.Title className={styles.title}>{title}</Radix.Title>
            <div className={styles.body}>{children}</div>
            {footer && <footer className={styles.footer}>{footer}</footer>}
          </form>
          <Button className={styles.close} variant="quiet" aria-label="Close" onClick={onClose}>
            <X size={14} />
          </Button>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
