import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AssigneeFields, useAgentChoices } from "../agents/AssigneeFields";
import { type Assignee, MYSELF } from "../agents/assignee";
import { api } from "../api/client";
import type { Member, ProjectId, Role } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, FieldRow, Input, Select, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";

/** Edits `member`, or adds one. */
export function MemberDialog({ project, member }: { project: ProjectId; member?: Member }) {
  const [likeliest] = useAgentChoices(project);
  const [name, setName] = useState(member?.name ?? "");
  const [role, setRole] = useState<Role>(member?.role ?? "developer");
  const [chosen, setChosen] = useState<Partial<Assignee>>();
  const [rubric, setRubric] = useState(member?.rubric ?? "");
  const assignee = {
    ...MYSELF,
    agent: member?.agent ?? likeliest?.name ?? "",
    model: member?.model ?? "",
    effort: member?.effort ?? "",
    permissions: member?.permissions ?? MYSELF.permissions,
    ...chosen,
  };
  const reviews = role !== "developer";

  const saving = useMutation({
    mutationFn() {
      const { agent, model, effort, permissions } = assignee;
      const fields = { role, agent, model, effort, permissions, rubric: reviews ? rubric : "" };
      return member
        ? api.editMember(project, name, fields)
        : api.addMember(project, { name: name.trim(), ...fields });
    },
    onSuccess: closeDialog,
    meta: { showsError: true },
  });

  return (
    <Dialog
      title={member ? `Edit ${name}` : "Add member"}
      wide
      onClose={closeDialog}
      onSubmit={saving.mutate}
      footer={
        <SubmitButtons busy={saving.isPending} disabled={!name.trim()}>
          {member ? "Save" : "Add member"}
        </SubmitButtons>
      }
    >
      <FieldRow>
        <Field label="Name">
          {(id) => (
            <Input
              id={id}
              disabled={Boolean(member)}
              value={name}
              onChange={(event) => setName(event.target.value)}
            />
          )}
        </Field>
        <Field label="Role">
          {(id) => (
            <Select id={id} value={role} onChange={(event) => setRole(event.target.value as Role)}>
              <option value="developer">Developer</option>
              <option value="reviewer">Reviewer</option>
              <option value="lead">Lead</option>
            </Select>
          )}
        </Field>
      </FieldRow>
      <AssigneeFields
        project={project}
        value={assignee}
        onChange={(fields) => setChosen({ ...chosen, ...fields })}
        purpose="member"
      />
      {reviews && (
        <Field label="What it looks for in a review">
          {(id) => (
            <TextArea id={id} rows={3} value={rubric} onChange={(event) => setRubric(event.target.value)} />
          )}
        </Field>
      )}
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}
