import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import { Button } from "../../kit/Button";
import { saveText } from "../../lib/saveText";

type Props = { name: string; read: () => Promise<{ markdown: string }>; children: string };

export function MarkdownDownload({ name, read, children }: Props) {
  const saving = useMutation({
    mutationFn: async () => saveText(name, (await read()).markdown, "text/markdown"),
  });
  return (
    <Button title={`Download ${name}`} busy={saving.isPending} onClick={() => saving.mutate()}>
      <Download size={13} /> {children}
    </Button>
  );
}
