import { useUsage } from "../../api/queries";
import type { ProjectId } from "../../api/types";
import { Dim } from "../../kit/Dim";
import { Roster, RosterEntry } from "../../kit/Roster";
import { Unavailable } from "../../kit/States";
import { cost } from "../../widgets/usage";
import { CostChart } from "./CostChart";
import styles from "./UsageTable.module.css";

export function UsageTable({ project }: { project: ProjectId }) {
  const usage = useUsage(project);
  if (!usage.data) return <Unavailable query={usage} />;
  const rows = usage.data.days.toReversed();
  return (
    <Roster title="Usage, last 30 days" actions={<Dim>As far as agents report it</Dim>}>
      {rows.length === 0 ? (
        <RosterEntry>
          <Dim>No agent has worked in this time.</Dim>
        </RosterEntry>
      ) : (
        <>
          <li className={styles.chart}>
            <CostChart rows={rows} />
          </li>
          <li className={styles.scroller}>
            <details>
              <summary>As a table</summary>
              <table className={styles.table}>
                <thead>
                  <tr>
                    <th>Day</th>
                    <th>Member or agent</th>
                    <th>Turns</th>
                    <th>Cost</th>
                  </tr>
                </thead>
                <tbody>
                  {rows.map((row) => (
                    <tr key={`${row.day} ${row.member}`}>
                      <td>{row.day}</td>
                      <td>{row.member}</td>
                      <td>{row.turns}</td>
                      <td>{cost(row)}</td>
                    </tr>
                  ))}
                </tbody>
              </table>
            </details>
          </li>
        </>
      )}
    </Roster>
  );
}
