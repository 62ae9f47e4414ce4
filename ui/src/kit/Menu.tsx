import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Check } from "lucide-react";
import type { ReactElement, ReactNode } from "react";
import { classes } from "../lib/classes";
import { Kbd } from "./Kbd";
import styles from "./Menu.module.css";

type MenuProps = {
  /** A button. */
  trigger: ReactElement;
  align?: "start" | "end";
  onOpenChange?: (open: boolean) => void;
  children: ReactNode;
};

export function Menu({ trigger, align = "end", onOpenChange, children }: MenuProps) {
  return (
    <Dropdown.Root modal={false} onOpenChange={onOpenChange}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className={styles.menu} align={align} sideOffset={4} collisionPadding={8}>
          {children}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}

type ItemProps = {
  onSelect: () => void;
  /** For one choice among several. */
  checked?: boolean;
  danger?: boolean;
  disabled?: boolean;
  keyHint?: string;
  children: ReactNode;
};

export function MenuItem({ onSelect, checked, danger, disabled, keyHint, children }: ItemProps) {
  return (
    <Dropdown.Item
      className={classes(styles.item, danger && styles.danger)}
      onSelect={onSelect}
      disabled={disabled}
      aria-current={checked}
    >
      <span className={styles.text}>{children}</span>
      {keyHint && <Kbd chord={keyHint} />}
      {checked && <Check size={14} />}
    </Dropdown.Item>
  );
}

export const MenuLabel = ({ children }: { children: ReactNode }) => (
  <Dropdown.Label className={styles.label}>{children}</Dropdown.Label>
);

export const MenuSeparator = () => <Dropdown.Separator className={styles.separator} />;
