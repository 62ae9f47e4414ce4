import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useMembers } from "../../api/queries";
import type { Member, ProjectId, Role } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { Checkbox, Field, FieldRow, Input, Select, TextArea } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { wholeNumber } from "../../lib/numberFields";
import { closeDialog, useCloseIfOpen } from "../../state/dialogs";
import { useForm } from "../../state/forms";
import { AssigneeFields, useAgentChoices } from "../../widgets/agents/AssigneeFields";
import { type Assignee, MYSELF } from "../../widgets/agents/assignee";
import { DEFAULT_PERMISSIONS } from "../../widgets/agents/permissions";
import { Clashes } from "../../widgets/Clashes";
import { LOCAL } from "../../widgets/runners/place";

/** `ticked` is null until the person has said whether the member is one of the board's reviewers. */
type Fields = Assignee & {
  name: string;
  role: Role;
  rubric: string;
  instructions: string;
  maxTasks: string;
  ticked: boolean | null;
};

type Props = { project: ProjectId; member?: Member; newRole?: Role };

/** Edits `member`, or adds one, by default as a developer. */
export function MemberDialog({ project, member: opened, newRole }: Props) {
  const member = useMembers(project).data?.find(({ name }) => name === opened?.name) ?? opened;
  const [likeliest] = useAgentChoices(project);
  const form = useForm<Fields>(`form.member.${project}.${member?.name ?? newRole ?? ""}`, {
    ...MYSELF,
    name: member?.name ?? newRole ?? "",
    role: member?.role ?? newRole ?? "developer",
    agent: member?.agent ?? likeliest?.name ?? "",
    model: member?.model ?? "",
    effort: member?.effort ?? "",
    runner: member?.runner ?? "",
    permissions: member?.permissions ?? MYSELF.permissions,
    rubric: member?.rubric ?? "",
    instructions: member?.instructions ?? "",
    maxTasks: String(member?.maxTasks ?? 1),
    ticked: null,
  });
  const { name, role, rubric, instructions, maxTasks, ticked, ...assignee } = form.values;
  const hasClashes = member !== undefined && form.clashes.length > 0;
  const reviews = ticked ?? (member?.role === role ? member.reviews : role === "reviewer");

  const closeIfOpen = useCloseIfOpen();
  const saving = useMutation({
    mutationFn() {
      const { agent, model, effort, runner, permissions } = assignee;
      const fields = {
        role,
        agent,
        model,
        effort,
        runner: runner || LOCAL,
        permissions: permissions === "inherit" ? DEFAULT_PERMISSIONS : permissions,
        rubric,
        instructions,
        reviews,
        maxTasks: wholeNumber(maxTasks, 1, "Tasks at once"),
      };
      return member
        ? api.editMember(project, name, {
            ...fields,
            before: form.before("rubric", "instructions", "role", "agent", "model"),
          })
        : api.addMember(project, { name: name.trim(), ...fields });
    },
    onSuccess() {
      form.discard();
      closeIfOpen();
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      title={member ? `Edit ${name}` : "Add member"}
      wide
      onClose={closeDialog}
      onSubmit={saving.mutate}
      footer={
        <SubmitButtons draft={form} busy={saving.isPending} disabled={!name.trim() || hasClashes}>
          {member ? "Save" : "Add member"}
        </SubmitButtons>
      }
    >
      {member && <Clashes form={form} />}
      <FieldRow>
        <Field label="Name">
          {(id) => (
            <Input
              id={id}
              disabled={Boolean(member)}
              value={name}
              onChange={(event) => form.edit({ name: event.target.value })}
            />
          )}
        </Field>
        <Field label="Role">
          {(id) => (
            <Select
              id={id}
              value={role}
              onChange={(event) => form.edit({ role: event.target.value as Role })}
            >
              <option value="developer">Developer</option>
              <option value="reviewer">Reviewer</option>
              <option value="lead">Lead</option>
            </Select>
          )}
        </Field>
        <Field label="Tasks at once">
          {(id) => (
            <Input
              id={id}
              inputMode="numeric"
              value={maxTasks}
              onChange={(event) => form.edit({ maxTasks: event.target.value })}
            />
          )}
        </Field>
      </FieldRow>
      <AssigneeFields project={project} value={assignee} onChange={form.edit} purpose="member" />
      <Field label="Instructions" note="Added to the prompt that begins each of its conversations.">
        {(id) => (
          <TextArea
            id={id}
            value={instructions}
            onChange={(event) => form.edit({ instructions: event.target.value })}
          />
        )}
      </Field>
      <Checkbox checked={reviews} onChange={(event) => form.edit({ ticked: event.target.checked })}>
        One of the board's reviewers
      </Checkbox>
      {(reviews || role !== "developer" || member?.rubric) && (
        <Field label="Rubric" note="What it looks for in a review, such as only test coverage.">
          {(id) => (
            <TextArea
              id={id}
              value={rubric}
              onChange={(event) => form.edit({ rubric: event.target.value })}
            />
          )}
        </Field>
      )}
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}
