import { useQuery } from "@tanstack/react-query";
import type { TaskRef } from "../../../api/client";
import { nameUsesQuery } from "../../../api/queries";
import type { NameRole, Occurrence, RevisionNumber } from "../../../api/types";
import { Badge } from "../../../kit/Badge";
import { Caution } from "../../../kit/Caution";
import { Failed, Loading } from "../../../kit/States";
import { withSigns } from "../../../lib/invisible";
import styles from "./Navigator.module.css";

type Props = {
  task: TaskRef;
  revision: RevisionNumber;
  name: string;
  untouchedOnly?: boolean;
  onOpen: (at: Occurrence) => void;
};

const ROLES: [NameRole, string][] = [
  ["definition", "Defined"],
  ["call", "Called"],
  ["use", "Used"],
  ["mention", "Mentioned"],
];

const isUntouchedCaller = ({ role, changed }: Occurrence) => !changed && (role === "call" || role === "use");

/** The lines that have a name, by what it is there. */
export function Uses({ task, revision, name, untouchedOnly, onOpen }: Props) {
  const { data, error, refetch } = useQuery(nameUsesQuery(task, revision, name));
  if (error) return <Failed error={error} onRetry={refetch} />;
  if (!data) return <Loading>Searching the files…</Loading>;
  const found = untouchedOnly ? data.occurrences.filter(isUntouchedCaller) : data.occurrences;

  return (
    <>
      {found.length === 0 && <p>{untouchedOnly ? "There are none." : "No file has this name."}</p>}
      {data.truncated && <Caution>The name is in more places than these.</Caution>}
      {ROLES.filter(([role]) => found.some((at) => at.role === role)).map(([role, heading]) => (
        <section key={role} aria-label={heading}>
          <h3>{heading}</h3>
          <ul className={styles.places}>
            {found
              .filter((at) => at.role === role)
              .map((at) => (
                <li key={`${at.path}:${at.line}`}>
                  <button type="button" onClick={() => onOpen(at)}>
                    <span className={styles.place}>
                      {withSigns(at.path)}:{at.line}
                    </span>
                    <code>{withSigns(at.text)}</code>
                    {at.changed && <Badge tone="accent">Changed</Badge>}
                  </button>
                </li>
              ))}
          </ul>
        </section>
      ))}
    </>
  );
}
