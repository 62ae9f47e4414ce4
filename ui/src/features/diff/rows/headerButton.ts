import styles from "./Headers.module.css";

/** The props of a header's button that has a key. It stands out only under the cursor. */
export const headerButton = (key: string, isCurrent: boolean) =>
  ({
    size: "small",
    variant: isCurrent ? "plain" : "quiet",
    className: styles.keyed,
    keyHint: key,
  }) as const;
