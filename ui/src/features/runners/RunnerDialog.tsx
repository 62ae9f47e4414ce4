import { useMutation } from "@tanstack/react-query";
import { api } from "../../api/client";
import { useRunners } from "../../api/runners";
import type { Runner } from "../../api/types";
import { Dialog } from "../../kit/Dialog";
import { Dim } from "../../kit/Dim";
import { Checkbox, Field, FieldRow, Input, Select, TextArea } from "../../kit/Field";
import { ProblemNote } from "../../kit/ProblemText";
import { SubmitButtons } from "../../kit/SubmitButtons";
import { showProblem } from "../../lib/toast";
import { closeDialog, useIsOpen } from "../../state/dialogs";
import { type FormDraft, useForm } from "../../state/forms";
import { Clashes } from "../../widgets/Clashes";
import { KINDS } from "../../widgets/runners/place";
import { BLANK, draftKey, type Fields, fieldsOf, isComplete, runnerOf } from "./form";

/** Edits `runner`, or adds one. */
export function RunnerDialog({ runner: opened }: { runner?: Runner }) {
  const runners = useRunners().data ?? [];
  const runner = runners.find(({ name }) => name === opened?.name) ?? opened;
  const form = useForm(draftKey(runner?.name), runner ? fieldsOf(runner) : BLANK);
  const { name, kind } = form.values;

  const isOpen = useIsOpen();
  const saving = useMutation({
    mutationFn: async () => api.saveRunner(runnerOf(form.values)),
    onSuccess() {
      form.discard();
      if (isOpen()) closeDialog();
    },
    onError: (error) => isOpen() || showProblem(error),
  });
  // The engine would replace the runner that has this name.
  const isTaken =
    !runner && !saving.isPending && runners.some((it) => it.name.toLowerCase() === name.trim().toLowerCase());

  return (
    <Dialog
      wide
      title={runner ? `Edit ${name}` : "Add runner"}
      onClose={closeDialog}
      onSubmit={saving.mutate}
      footer={
        <SubmitButtons
          draft={form}
          busy={saving.isPending}
          disabled={!isComplete(form.values) || isTaken || form.clashes.length > 0}
        >
          {runner ? "Save" : "Add runner"}
        </SubmitButtons>
      }
    >
      {!runner && <Dim>A task's agent and commands run there. You still review and merge it here.</Dim>}
      <Clashes form={form} />
      <FieldRow>
        <Line
          form={form}
          field="name"
          label="Name"
          disabled={Boolean(runner)}
          note={isTaken ? "A runner has this name already. Choose another, or edit that one." : undefined}
        />
        <Field label="Kind">
          {(id) => (
            <Select
              id={id}
              value={kind}
              onChange={(event) => form.edit({ kind: event.target.value as Fields["kind"] })}
            >
              {Object.entries(KINDS).map(([value, title]) => (
                <option key={value} value={value}>
                  {title}
                </option>
              ))}
            </Select>
          )}
        </Field>
        <Line
          form={form}
          field="slots"
          label="Agents at once"
          inputMode="numeric"
          placeholder={kind === "kubernetes" ? "All that the cluster admits" : "4"}
        />
      </FieldRow>
      {kind === "ssh" && <SshFields form={form} />}
      {kind === "container" && (
        <Line
          form={form}
          field="image"
          label="Image"
          note="For Podman or Docker. Or the full path of a devcontainer.json that names one."
        />
      )}
      {kind === "kubernetes" && <ClusterFields form={form} />}
      <FieldRow>
        <Lines
          form={form}
          field="variables"
          label="Variables to send"
          note="Names, one a line. The values come from this machine."
        />
        <Lines
          form={form}
          field="files"
          label="Files to send"
          note={`Ignored files of the worktree${kind === "ssh" ? ", such as .env" : ", or files from ~/"}. One a line.`}
        />
      </FieldRow>
      <Dim>No other key or sign-in leaves this machine.</Dim>
      <ProblemNote error={saving.error} />
    </Dialog>
  );
}

type Editing = { form: FormDraft<Fields> };

function SshFields({ form }: Editing) {
  return (
    <>
      <Line
        form={form}
        field="host"
        label="Host"
        note="As your ssh takes it: an alias from its config, user@host or ssh://user@host:port."
      />
      <Checkbox
        checked={form.values.asSandbox}
        onChange={(event) => form.edit({ asSandbox: event.target.checked })}
      >
        The account holds nothing of value, so agents may run commands there without asking
      </Checkbox>
    </>
  );
}

function ClusterFields({ form }: Editing) {
  return (
    <>
      <FieldRow>
        <Line form={form} field="namespace" label="Namespace" />
        <Line form={form} field="image" label="Image" />
        <Line form={form} field="context" label="Context" placeholder="The current one" />
      </FieldRow>
      <FieldRow>
        <Line form={form} field="cpu" label="Processors" note="For each pod, such as 2 or 500m." />
        <Line form={form} field="memory" label="Memory" note="For each pod, such as 4Gi." />
        <Lines form={form} field="secrets" label="Secrets" note="Their keys become variables. One a line." />
      </FieldRow>
    </>
  );
}

type TextProps = Editing & {
  field: Exclude<keyof Fields, "kind" | "asSandbox">;
  label: string;
  note?: string;
};

type LineProps = TextProps & { placeholder?: string; disabled?: boolean; inputMode?: "numeric" };

function Line({ form, field, label, note, ...rest }: LineProps) {
  return (
    <Field label={label} note={note}>
      {(id) => (
        <Input
          id={id}
          value={form.values[field]}
          onChange={(event) => form.edit({ [field]: event.target.value })}
          {...rest}
        />
      )}
    </Field>
  );
}

function Lines({ form, field, label, note }: TextProps) {
  return (
    <Field label={label} note={note}>
      {(id) => (
        <TextArea
          id={id}
          rows={1}
          spellCheck={false}
          value={form.values[field]}
          onChange={(event) => form.edit({ [field]: event.target.value })}
        />
      )}
    </Field>
  );
}
