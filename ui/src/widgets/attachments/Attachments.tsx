import { useMutation, useQuery } from "@tanstack/react-query";
import { FileText, Paperclip, X } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { api } from "../../api/client";
import type { Attachment, CommentId, Task, TaskDetail } from "../../api/types";
import { Button } from "../../kit/Button";
import { ButtonRow } from "../../kit/ButtonRow";
import { Dim } from "../../kit/Dim";
import { byteSize } from "../../lib/format";
import { isOpen } from "../task/status";
import styles from "./Attachments.module.css";
import type { Files } from "./useFiles";

/** Not SVG, which is a document and can hold scripts. */
const isPicture = (type: string) => /^image\/(png|jpeg|gif|webp|avif|bmp)$/.test(type);

export function AttachButton({ files }: { files: Files }) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button
        variant="quiet"
        size="small"
        title="You can also paste or drop files"
        onClick={() => input.current?.click()}
      >
        <Paperclip size={12} /> Attach
      </Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          files.add(target.files);
          target.value = "";
        }}
      />
    </>
  );
}

/** The files that have been chosen, but not sent yet. */
export const ChosenFiles = ({ files }: { files: Files }) =>
  files.chosen.map(({ key, file }) => (
    <Chip
      key={key}
      name={file.name}
      size={file.size}
      type={file.type}
      bytes={file}
      onRemove={() => files.remove(key)}
    />
  ));

/** The attachments that were sent with `comment`. With `null`, the task's own. */
export function Attachments({ task, comment }: { task: TaskDetail; comment: CommentId | null }) {
  return (
    <ButtonRow>
      {task.attachments
        .filter((attachment) => attachment.comment === comment)
        .map((attachment) => (
          <Stored key={attachment.id} task={task} attachment={attachment} />
        ))}
    </ButtonRow>
  );
}

function Stored({
  task,
  attachment: { id, name, size, mimeType, comment, path },
}: {
  task: Task;
  attachment: Attachment;
}) {
  const bytes = useQuery({
    queryKey: ["attachment", path, size],
    queryFn: () => api.attachment(task, id),
    enabled: isPicture(mimeType),
    staleTime: "static",
    gcTime: 0,
  });
  const removing = useMutation({ mutationFn: () => api.detach(task, id) });
  const removable = comment === null && isOpen(task) && !removing.isPending;
  return (
    <Chip
      name={name}
      size={size}
      type={mimeType}
      bytes={bytes.data}
      onRemove={removable ? removing.mutate : undefined}
    />
  );
}

type ChipProps = { name: string; size: number; type: string; bytes?: Blob; onRemove?: () => void };

function Chip({ name, size, type, bytes, onRemove }: ChipProps) {
  const [url, setUrl] = useState<string>();
  useEffect(() => {
    if (!bytes || !isPicture(type)) return;
    const address = URL.createObjectURL(new Blob([bytes], { type }));
    setUrl(address);
    return () => URL.revokeObjectURL(address);
  }, [bytes, type]);

  return (
    <span className={styles.chip} title={name}>
      {url ? <img src={url} alt={name} onError={() => setUrl(undefined)} /> : <FileText size={14} />}
      <span className={styles.name}>{name}</span>
      <Dim>{byteSize(size)}</Dim>
      {onRemove && (
        <Button variant="quiet" size="small" aria-label={`Remove ${name}`} onClick={() => onRemove()}>
          <X size={12} />
        </Button>
      )}
    </span>
  );
}
