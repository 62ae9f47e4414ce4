import { partsOf } from "../../api/checks";
import type { Config, LooseSetting } from "../../api/types";
import { linesWithSigns, withSigns } from "../../lib/invisible";
import { UNCONFINED } from "../agents/sandbox";
import styles from "./CommandList.module.css";

type Props = { config: Config; loose?: LooseSetting[] };

/** Lists a configuration's commands and sandbox changes in full, because the person is trusting exactly those. */
export function CommandList({ config: { worktree, checks, run, sandbox, evidence }, loose = [] }: Props) {
  const commands = [
    ["setup", worktree.setup],
    ...Object.entries(checks).flatMap(([name, check]) => [
      [`check ${name}`, partsOf(check).command],
      [`check ${name} runs in`, partsOf(check).dir],
      [`check ${name} covers only`, partsOf(check).paths.join(", ")],
    ]),
    ["evidence", evidence.command],
    ...Object.entries(run).map(([name, command]) => [`run ${name}`, command]),
    ["teardown", worktree.teardown],
    ["sandbox", sandbox.enabled ? null : `Off: agents and commands ${UNCONFINED}`],
    ["readable in the sandbox", sandbox.readable.join("\n")],
    ["secret variables in the sandbox", sandbox.env.join("\n")],
    ["writable in the sandbox", sandbox.writable.join("\n")],
    ...loose.map(({ key, value }) => [
      key,
      key === "review.auto_merge" ? "On: agents can merge code that you have not read" : value,
    ]),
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
