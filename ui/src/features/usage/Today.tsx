import { useSettings, useUsage } from "../../api/queries";
import type { Budget, ProjectId, Usage } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Dim } from "../../kit/Dim";
import { capitalised, plural } from "../../lib/format";
import { href } from "../../state/route";
import { cost, money } from "../../widgets/usage";

/** What the project's agents have spent today. Nothing shows until one has worked. */
export function Today({ project }: { project: ProjectId }) {
  const report = useUsage(project).data;
  const budget = useSettings(project).data?.config?.budget;
  if (!report || (report.today.turns === 0 && report.today.dollars === null)) return null;
  return (
    <a href={href.team(project)} title="Usage by member and day">
      {report.warning ? (
        <Badge tone="waiting">{capitalised(report.warning)}</Badge>
      ) : (
        <Dim>{capitalised(reading(report.today, budget))}</Dim>
      )}
    </a>
  );
}

function reading(today: Usage, budget: Budget | undefined) {
  if (today.dollars && budget?.day_dollars) return `${cost(today)} of ${money(budget.day_dollars)} today`;
  const turns = budget?.day_turns
    ? `${today.turns} of ${plural(budget.day_turns, "turn")}`
    : plural(today.turns, "turn");
  return `${turns} today, ${cost(today)}`;
}
