import type { ComponentProps } from "react";
import { classes } from "../lib/classes";
import styles from "./Button.module.css";
import { Kbd } from "./Kbd";
import { Spinner } from "./Spinner";

type Props = ComponentProps<"button"> & {
  variant?: "plain" | "primary" | "quiet" | "danger";
  size?: "regular" | "small";
  /** A chord to show. `useHotkeys` binds it. */
  keyHint?: string;
  /** Its work is under way. */
  busy?: boolean;
};

export function Button({
  variant = "plain",
  size,
  keyHint,
  busy,
  disabled,
  className,
  children,
  ...rest
}: Props) {
  return (
    <button
      type="button"
      className={classes(styles.button, styles[variant], size === "small" && styles.small, className)}
      disabled={disabled || busy}
      aria-busy={busy}
      {...rest}
    >
      {busy && <Spinner />}
      {children}
      {keyHint && <Kbd chord={keyHint} />}
    </button>
  );
}
