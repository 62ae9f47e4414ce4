import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { AssigneeFields, useAgentChoices } from "../agents/AssigneeFields";
import { type Assignee, MYSELF } from "../agents/assignee";
import { api } from "../api/client";
import type { Member, ProjectId, Role } from "../api/types";
import { Dialog } from "../components/Dialog";
import { closeDialog, useCloseIfOpen } from "../components/dialogs";
import { Checkbox, Field, FieldRow, Input, Select, TextArea } from "../components/Field";
import { ProblemNote } from "../components/ProblemText";
import { SubmitButtons } from "../components/SubmitButtons";
import { wholeNumber } from "../settings/form";

/** Edits `member`, or adds one. */
export function MemberDialog({ project, member }: { project: ProjectId; member?: Member }) {
  const [likeliest] = useAgentChoices(project);
  const [name, setName] = useState(member?.name ?? "");
  const [role, setRole] = useState<Role>(member?.role ?? "developer");
  const [chosen, setChosen] = useState<Partial<Assignee>>();
  const [rubric, setRubric] = useState(member?.rubric ?? "");
  const [instructions, setInstructions] = useState(member?.instructions ?? "");
  const [maxTasks, setMaxTasks] = useState(String(member?.maxTasks ?? 1));
  const [ticked, setTicked] = useState<boolean>();
  const assignee = {
    ...MYSELF,
    agent: member?.agent ?? likeliest?.name ?? "",
    model: member?.model ?? "",
    effort: member?.effort ?? "",
    permissions: member?.permissions ?? MYSELF.permissions,
    ...chosen,
  };
  const reviews = ticked ?? (member?.role === role ? member.reviews : role === "reviewer");

  const closeIfOpen = useCloseIfOpen();
  const saving = useMutation({
    mutationFn() {
      const { agent, model, effort, permissions } = assignee;
      const fields = {
        role,
        agent,
        model,
        effort,
        permissions,
        rubric,
        instructions,
        reviews,
        maxTasks: wholeNumber(maxTasks, 1, "Tasks at once"),
      };
      return member
        ? api.editMember(project, name, fields)
        : api.addMember(project, { name: name.trim(), ...fields });
    },
    onSuccess: closeIfOpen,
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
        <Field label="Tasks at once">
          {(id) => (
            <Input
              id={id}
              inputMode="numeric"
              value={maxTasks}
              onChange={(event) => setMaxTasks(event.target.value)}
            />
          )}
        </Field>
      </FieldRow>
      <AssigneeFields
        project={project}
        value={assignee}
        onChange={(fields) => setChosen({ ...chosen, ...fields })}
        purpose="member"
      />
      <Field label="Instructions" note="Added to the prompt that begins each of its conversations.">
        {(id) => (
          <TextArea id={id} value={instructions} onChange={(event) => setInstructions(event.target.value)} />
        )}
      </Field>
      <Checkbox checked={reviews} onChange={(event) => setTicked(event.target.checked)}>
        One of the board's reviewers
      </Checkbox>
      {(reviews || role !== "developer" || member?.rubric) && (
        <Field label="Rubric" note="What it looks for in a review, such as only test coverage.">
          {(id) => <TextArea id={id} value={rubric} onChange={(event) => setRubric(event.target.value)} />}
        </Field>
      )}
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}
