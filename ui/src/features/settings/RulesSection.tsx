import { useMutation, useQuery } from "@tanstack/react-query";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import type { ProjectId } from "../../api/types";
import { Button } from "../../kit/Button";
import { Dim } from "../../kit/Dim";
import { Unavailable } from "../../kit/States";
import { linesWithSigns } from "../../lib/invisible";
import { Section } from "./Section";
import styles from "./Settings.module.css";

export function RulesSection({ project }: { project: ProjectId }) {
  const rules = useQuery({ queryKey: keys.rules(project), queryFn: () => api.rules(project) });
  const removing = useMutation({ mutationFn: (id: number) => api.removeRule(project, id) });
  return (
    <Section
      title="Always allowed"
      about="Requests that are not put to you again; “…” stands for other arguments. They are kept on this machine."
    >
      {!rules.data && <Unavailable query={rules} />}
      {rules.data?.length === 0 && <Dim>None yet. “Always allow” on a request adds one.</Dim>}
      {rules.data?.map(({ id, member, rule }) => (
        <div key={id} className={styles.rule}>
          <b>{member}</b>
          <pre>{linesWithSigns(rule)}</pre>
          <Button size="small" disabled={removing.isPending} onClick={() => removing.mutate(id)}>
            Remove
          </Button>
        </div>
      ))}
    </Section>
  );
}
