import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { type Assignee, AssigneeFields, MYSELF, useAgentChoices } from "../agents/AssigneeFields";
import { api } from "../api/client";
import type { ProjectId, Role } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog } from "../components/dialogs";
import { Field, FieldRow, Input, Select, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";

export function AddMemberDialog({ project }: { project: ProjectId }) {
  const [likeliest] = useAgentChoices(project);
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("developer");
  const [chosen, setChosen] = useState<Assignee>();
  const [rubric, setRubric] = useState("");
  const assignee = chosen ?? { ...MYSELF, agent: likeliest?.name ?? "" };
  const reviews = role !== "developer";

  const adding = useMutation({
    mutationFn: () =>
      api.addMember(project, {
        name: name.trim(),
        role,
        agent: assignee.agent,
        model: assignee.model.trim() || undefined,
        rubric: (reviews && rubric.trim()) || undefined,
      }),
    onSuccess: closeDialog,
    meta: { showsError: true },
  });

  return (
    <Dialog
      title="Add member"
      onClose={closeDialog}
      onSubmit={adding.mutate}
      footer={
        <SubmitButtons busy={adding.isPending} disabled={!name.trim()}>
          Add member
        </SubmitButtons>
      }
    >
      <FieldRow>
        <Field label="Name">
          {(id) => <Input id={id} value={name} onChange={(event) => setName(event.target.value)} />}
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
      <AssigneeFields project={project} value={assignee} onChange={setChosen} agentsOnly />
      {reviews && (
        <Field label="What it looks for in a review">
          {(id) => (
            <TextArea id={id} rows={3} value={rubric} onChange={(event) => setRubric(event.target.value)} />
          )}
        </Field>
      )}
      <ProblemNote error={adding.error} />
    </Dialog>
  );
}
