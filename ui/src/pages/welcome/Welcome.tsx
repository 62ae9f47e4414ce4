import { AgentList } from "../../features/agents/AgentList";
import { Button } from "../../kit/Button";
import logo from "../../styles/logo.svg";
import { ScriptedBadge } from "../../widgets/agents/ScriptedBadge";
import { OpenRepository } from "../../widgets/projects/OpenRepository";
import { useOpenDemo } from "../../widgets/projects/opening";
import styles from "./Welcome.module.css";

export function Welcome() {
  const demo = useOpenDemo();
  return (
    <main className={styles.page}>
      <div className={styles.welcome}>
        <header className={styles.brand}>
          <img src={logo} alt="" width={36} height={36} />
          <h1>Muster</h1>
          <p>
            Agents work in their own git worktrees. You decide each hunk, and only what you approved merges.
          </p>
        </header>

        <div className={styles.ways}>
          <section className={styles.way}>
            <h2>Open a repository</h2>
            <OpenRepository />
          </section>
          <section className={styles.demo}>
            <div>
              <h2>
                Or look around first <ScriptedBadge />
              </h2>
              <p>A sample repository and a scripted agent. Nothing to install or pay for.</p>
            </div>
            <Button busy={demo.isPending} onClick={() => demo.mutate()}>
              Try the demo
            </Button>
          </section>
        </div>

        <AgentList title="Agents on this machine" />
      </div>
    </main>
  );
}
