import { useSandbox } from "../../api/queries";
import { DetailList } from "../../kit/DetailList";
import { Dim } from "../../kit/Dim";
import styles from "./SandboxContents.module.css";

const listed = (items: string[]) => items.length > 0 && <code>{items.join(", ")}</code>;

/** Lists what every sandbox on this machine can read, and which environment variables it doesn't get. */
export function SandboxContents() {
  const status = useSandbox().data;
  if (!status || status.problem) return null;
  return (
    <details className={styles.contents}>
      <summary>What is open in the sandbox</summary>
      <Dim>
        The system's folders, the project, git's settings and the agent's own. The rest of your files are
        hidden.
      </Dim>
      <DetailList
        details={{
          "Readable toolchains": listed(status.toolchains),
          "Withheld variables": listed(status.withheld),
          ...Object.fromEntries(
            status.openings.map(({ openedFor, enabled, readable, writable, env }) => [
              `Opened for ${openedFor}`,
              enabled
                ? listed([...readable, ...writable.map((path) => `${path} (writable)`), ...env])
                : "Everything",
            ]),
          ),
        }}
      />
    </details>
  );
}
