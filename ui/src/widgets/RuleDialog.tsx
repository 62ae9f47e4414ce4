import { useMutation } from "@tanstack/react-query";
import { api } from "../api/client";
import type { ProjectId } from "../api/types";
import { Dialog } from "../kit/Dialog";
import { Dim } from "../kit/Dim";
import { Field, Input, TextArea } from "../kit/Field";
import { ProblemNote } from "../kit/ProblemText";
import { SubmitButtons } from "../kit/SubmitButtons";
import { showNotice } from "../lib/toast";
import { closeDialog, openDialog, useCloseIfOpen } from "../state/dialogs";
import { useForm } from "../state/forms";

/** `from` is the reason or the comment that the rule begins as. Each has a draft of its own. */
type Props = { project: ProjectId; from?: string };

export const openRuleDialog = (props: Props) => openDialog(<RuleDialog {...props} />);

function RuleDialog({ project, from = "" }: Props) {
  const form = useForm(`form.rule.${project}.${from}`, { text: from, pattern: "", path: "" });
  const { text, pattern, path } = form.values;
  const closeIfOpen = useCloseIfOpen();
  const adding = useMutation({
    mutationFn: () => api.addStandingRule(project, { text, pattern, paths: [path] }),
    onSuccess() {
      form.discard();
      closeIfOpen();
      showNotice("The rule is added. Settings lists it");
    },
    meta: { showsError: true },
  });

  return (
    <Dialog
      title="Add a standing rule"
      onClose={closeDialog}
      onSubmit={() => adding.mutate()}
      footer={
        <SubmitButtons busy={adding.isPending} disabled={!text.trim()} draft={form}>
          Add the rule
        </SubmitButtons>
      }
    >
      <Field label="Rule">
        {(id) => (
          <TextArea
            id={id}
            autoFocus
            value={text}
            onChange={(event) => form.edit({ text: event.target.value })}
          />
        )}
      </Field>
      <Field
        label="Pattern"
        note="Optional. An agent can't hand in a line that matches this regular expression."
      >
        {(id) => (
          <Input id={id} value={pattern} onChange={(event) => form.edit({ pattern: event.target.value })} />
        )}
      </Field>
      <Field label="Only in" note="Optional. A folder, a file, or a glob such as src/**/*.ts.">
        {(id) => <Input id={id} value={path} onChange={(event) => form.edit({ path: event.target.value })} />}
      </Field>
      <Dim>Owners and reviewers are told it from now on. It is saved in .muster/rules.md.</Dim>
      <ProblemNote error={adding.error} />
    </Dialog>
  );
}
