import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type FormEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import { chordOf, isComposing } from "../lib/chord";
import { classes } from "../lib/classes";
import { Button } from "./Button";
import styles from "./Dialog.module.css";

type Props = {
  title: string;
  onClose: () => void;
  /** Called for the footer's submit button, Mod+Enter, and Enter in a dialog's only field. */
  onSubmit?: () => void;
  footer?: ReactNode;
  /**
   * Content is still to come that will push the footer down. The footer is hidden until this is first false, so that
   * no button moves under the pointer. Mod+Enter works meanwhile.
   */
  isLoading?: boolean;
  wide?: boolean;
  children: ReactNode;
};

/** Escape hides a field's completions before it closes the dialog. */
const isCompleting = ({ target }: Event) =>
  target instanceof Element && target.matches("[aria-activedescendant]");

/** Open for as long as it is mounted. */
export function Dialog({ title, onClose, onSubmit, footer, isLoading = false, wide, children }: Props) {
  const [opener] = useState(document.activeElement);
  const [hasLoaded, setLoaded] = useState(!isLoading);
  if (!hasLoaded && !isLoading) setLoaded(true);

  function submit(event: FormEvent) {
    event.preventDefault();
    // React bubbles events through portals, so this would also submit a dialog underneath.
    event.stopPropagation();
    onSubmit?.();
  }

  /** It comes a moment after the dialog has closed, and by then a key may have put the focus in a field. */
  function returnFocus() {
    if (opener instanceof HTMLElement && document.activeElement === document.body) opener.focus();
  }

  function onKeyDown(event: KeyboardEvent<HTMLFormElement>) {
    if (event.key !== "Enter") return;
    if (isComposing(event.nativeEvent) || chordOf(event) !== "Mod+Enter") {
      // Among several fields, Enter means "done with this one", and must not send the rest.
      const isOnlyField = event.currentTarget.querySelectorAll("input, textarea, select").length === 1;
      const submits = isOnlyField && !event.repeat && !isComposing(event.nativeEvent);
      if (event.target instanceof HTMLInputElement && !submits) event.preventDefault();
    } else if (!event.repeat) {
      // Handled in the capture phase, or a focused menu button would take it as a plain Enter.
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
          onCloseAutoFocus={returnFocus}
        >
          <form className={styles.form} onSubmit={submit} onKeyDownCapture={onKeyDown}>
            <Radix.Title className={styles.title}>{title}</Radix.Title>
            <div className={styles.body}>{children}</div>
            {footer && (
              <footer className={classes(styles.footer, !hasLoaded && styles.unplaced)}>{footer}</footer>
            )}
          </form>
          <Button className={styles.close} variant="quiet" aria-label="Close" onClick={onClose}>
            <X size={14} />
          </Button>
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
