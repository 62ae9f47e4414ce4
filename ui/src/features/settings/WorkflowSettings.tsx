import type { ProjectId } from "../../api/types";
import { useWorkflows } from "../../api/workflows";
import { Button } from "../../kit/Button";
import { Checkbox, Field, FieldRow, Select } from "../../kit/Field";
import { ImpactField, type RoleAgent, RoleAgentFields } from "../../widgets/workflows/fields";
import type { Editing } from "./form";
import { Section } from "./Section";
import styles from "./Settings.module.css";
import { Text } from "./sections";

const ANYONE: RoleAgent = { agent: "", model: "", effort: "" };

export function WorkflowSettings({ project, ...editing }: Editing & { project: ProjectId }) {
  const { form, edit } = editing;
  const workflows = useWorkflows(project).data ?? [];
  const require = (name: string, on: boolean) =>
    edit({ required: on ? [...form.required, name] : form.required.filter((other) => other !== name) });
  return (
    <Section
      title="Workflows"
      about="A required one starts when an agent completes a task, and approval waits for its pass."
    >
      {workflows.map(({ name }) => (
        <Checkbox
          key={name}
          checked={form.required.includes(name)}
          onChange={(event) => require(name, event.target.checked)}
        >
          Require {name}
        </Checkbox>
      ))}
      <FieldRow>
        <Text {...editing} field="stepSeconds" label="Step deadline" note="In seconds." />
        <Text {...editing} field="concurrency" label="Steps at once" note="Empty goes by memory." />
        <Text {...editing} field="runDollars" label="Dollars a run" note="Empty means no limit." />
        <Text {...editing} field="runTurns" label="Turns a run" note="Empty means no limit." />
      </FieldRow>
      <FieldRow>
        <Text
          {...editing}
          field="maxIterations"
          label="Most rounds"
          note="These three are iterative-review's."
        />
        <Text {...editing} field="confidenceThreshold" label="Least confidence" note="From 0 to 1." />
        <ImpactField value={form.fixImpactLimit} onChange={(fixImpactLimit) => edit({ fixImpactLimit })} />
      </FieldRow>
      <FieldRow>
        <Text {...editing} field="maxRounds" label="Rounds of fresh-eyes" note="At most. A pass takes 2." />
        <Text
          {...editing}
          field="perspectives"
          label="Perspectives"
          note="For fresh-eyes, in place of its twelve. One a line."
          lines={1}
        />
      </FieldRow>
      <Checkbox
        checked={form.designCritic}
        onChange={(event) => edit({ designCritic: event.target.checked })}
      >
        In code-production, a critic reads the interface before it is implemented
      </Checkbox>
      <Roles {...editing} project={project} />
    </Section>
  );
}

function Roles({ project, form, edit }: Editing & { project: ProjectId }) {
  const workflows = useWorkflows(project).data ?? [];
  const assign = (role: string, roleAgent: RoleAgent) =>
    edit({ roles: { ...form.roles, [role]: roleAgent } });
  const remove = (role: string) =>
    edit({ roles: Object.fromEntries(Object.entries(form.roles).filter(([other]) => other !== role)) });
  return (
    <>
      {Object.entries(form.roles).map(([role, roleAgent]) => (
        <div key={role} className={styles.role}>
          <RoleAgentFields
            project={project}
            label={`Agent for ${role}`}
            otherwise="The task's"
            roleAgent={roleAgent}
            onChange={(chosen) => assign(role, chosen)}
          />
          <Button variant="quiet" aria-label={`Remove the agent for ${role}`} onClick={() => remove(role)}>
            Remove
          </Button>
        </div>
      ))}
      <FieldRow>
        <Field
          label="Give a role its own agent"
          note="The others get the task's agent, else one of the team's."
        >
          {(id) => (
            <Select id={id} value="" onChange={(event) => assign(event.target.value, ANYONE)}>
              <option value="">Choose a role</option>
              {workflows.map(({ name, roles }) => (
                <optgroup key={name} label={name}>
                  {roles.map((role) => (
                    <option key={role} disabled={role in form.roles}>
                      {role}
                    </option>
                  ))}
                </optgroup>
              ))}
            </Select>
          )}
        </Field>
        <span />
      </FieldRow>
    </>
  );
}
