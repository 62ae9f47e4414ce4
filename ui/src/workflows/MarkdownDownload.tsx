import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { Button } from "../components/Button";

/** A browser reads the address after the click has returned. */
const KEPT_MS = 60_000;

type Props = { name: string; read: () => Promise<{ markdown: string }>; children: string };

export function MarkdownDownload({ name, read, children }: Props) {
  const saving = useMutation({
    mutationFn: read,
    onSuccess({ markdown }) {
      const href = URL.createObjectURL(new Blob([markdown], { type: "text/markdown" }));
      Object.assign(document.createElement("a"), { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
    },
  });
  return (
    <Button title={`Download ${name}`} busy={saving.isPending} onClick={() => saving.mutate()}>
      <Download size={13} /> {children}
    </Button>
  );
}
