import { UNCONFINED } from "../agents/sandbox";
import type { Config } from "../api/types";
import { linesWithSigns, withSigns } from "../diff/model/spans";
import styles from "./Settings.module.css";

/** Every command of a configuration, and any change to the sandbox, in full, since that is what the person answers for. */
export function CommandList({ config: { worktree, checks, run, sandbox } }: { config: Config }) {
  const named = (kind: string, commands: Config["run"]) =>
    Object.entries(commands).map(([name, command]) => [`${kind} ${name}`, command]);
  const commands = [
    ["setup", worktree.setup],
    ...named("check", checks),
    ...named("run", run),
    ["teardown", worktree.teardown],
    ["sandbox", sandbox.enabled ? null : `Off: agents and commands ${UNCONFINED}`],
    ["writable in the sandbox", sandbox.writable.join("\n")],
  ];
  return (
    <dl className={styles.commands}>
      {commands.map(
        ([name, command]) =>
          command && (
            <div key={name}>
              <dt>{withSigns(name ?? "")}</dt>
              <dd>
                <pre>{linesWithSigns(command)}</pre>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}
