import { useMutation, useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { ProblemNote } from "../../kit/ProblemText";
import { withSigns } from "../../lib/invisible";
import { openRuleDialog } from "../../widgets/RuleDialog";
import { Section } from "./Section";
import styles from "./Settings.module.css";

/** Absent until the project has a rule. */
export function StandingRulesSection({ project }: { project: ProjectId }) {
  const rules = useQuery({
    queryKey: keys.standingRules(project),
    queryFn: () => api.standingRules(project),
  });
  const removing = useMutation({ mutationFn: (id: string) => api.removeStandingRule(project, id) });
  if (!rules.data?.length && !rules.error) return null;
  return (
    <Section
      title="Standing rules"
      about="What every task has to keep to. Commit .muster/rules.md to share them."
    >
      <ProblemNote error={rules.error} />
      {rules.data?.map(({ id, text, pattern, paths }) => (
        <div key={id} className={styles.standingRule}>
          <div>
            <p>{withSigns(text)}</p>
            {pattern !== null && (
              <p>
                <Dim>Pattern</Dim> <code>{withSigns(pattern)}</code>
              </p>
            )}
            {paths.length > 0 && (
              <p>
                <Dim>Only in</Dim> <code>{withSigns(paths.join(", "))}</code>
              </p>
            )}
          </div>
          <Button size="small" disabled={removing.isPending} onClick={() => removing.mutate(id)}>
            Remove
          </Button>
        </div>
      ))}
      <ButtonRow>
        <Button size="small" onClick={() => openRuleDialog({ project })}>
          Add a rule…
        </Button>
      </ButtonRow>
    </Section>
  );
}
