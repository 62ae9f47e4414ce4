import type { ReactNode } from "react";
import styles from "./Dim.module.css";

/** Secondary text, in a dimmer colour. */
export const Dim = ({ children }: { children: ReactNode }) => <span className={styles.dim}>{children}</span>;
