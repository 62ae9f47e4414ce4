import type { ReactNode } from "react";
import styles from "./Dim.module.css";

/** Text of second rank. */
export const Dim = ({ children }: { children: ReactNode }) => <span className={styles.dim}>{children}</span>;
