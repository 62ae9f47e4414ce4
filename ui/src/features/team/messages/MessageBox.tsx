import { api } from "../../../api/client";
import { useOutline } from "../../../api/outline";
import { useMembers } from "../../../api/queries";
import type { NewMessage, ProjectId } from "../../../api/types";
import { useTyped } from "../../../state/typed";
import { TextComposer, type TextComposerProps } from "../../../widgets/Composer";
import { isOnTheBoard } from "../../../widgets/task/status";
import { completeMention } from "./mentions";

/** The tasks are read only once `written` has a `#`. */
export function useMentions(project: ProjectId, written: string) {
  const members = useMembers(project).data ?? [];
  const tasks = useOutline(written.includes("#") ? project : undefined).data?.filter(isOnTheBoard) ?? [];
  return (text: string) => completeMention(text, members, tasks);
}

type Props = Pick<TextComposerProps, "label" | "placeholder" | "submitLabel" | "autoFocus" | "children"> & {
  project: ProjectId;
  address: Pick<NewMessage, "to" | "replyTo">;
  /** Called once it is sent or cancelled. */
  onDone?: () => void;
};

/** A field for a message to one recipient. Give it a `key` if `address` can change. */
export function MessageBox({ project, address, onDone, ...rest }: Props) {
  const [text, setText] = useTyped(`message.${project}.${address.to ?? ""}.${address.replyTo ?? ""}`);
  return (
    <TextComposer
      {...rest}
      text={text}
      setText={setText}
      complete={useMentions(project, text)}
      onCancel={onDone}
      onSubmit={async (text) => {
        await api.sendMessage(project, { ...address, text });
        onDone?.();
      }}
    />
  );
}
