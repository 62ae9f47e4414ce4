import type { DiffFile, Hunk } from "../../../api/types";
import type { FileAids, Lead } from "./aids";
import { changesOf, groupBlock } from "./blocks";
import type { RowContent } from "./rows";

/** Takes the groups' members out of `hunks`, all but the example of a repeat. Any other group gets a block with no lines. */
export function foldGroups(file: DiffFile, hunks: Hunk[], aids: FileAids | undefined, shown = false) {
  if (!aids) return { hunks, examples: [], groupBlocks: [], strip: undefined };
  const isExample = ({ group, hunk, isOpen }: Lead) =>
    group.kind === "repeated" && !isOpen && !shown && hunks.some(({ id }) => id === hunk);
  const examples = aids.leads.filter(isExample);
  const groupBlocks = aids.leads.flatMap((lead) => {
    const hunk = examples.includes(lead) ? undefined : file.hunks.find(({ id }) => id === lead.hunk);
    const [change] = hunk ? changesOf(hunk, true) : [];
    return change ? groupBlock(file.path, lead, { ...change, removed: [], added: [] }) : [];
  });

  const folded = hunks.filter(({ id }) => aids.folded.has(id) && !examples.some(({ hunk }) => hunk === id));
  // A group's block says as much as the strip would.
  const hasBlock = ({ id }: Hunk) => groupBlocks.some(({ lead }) => lead?.group === aids.members.get(id));
  const listed = shown ? folded : folded.filter((hunk) => !hasBlock(hunk));
  const groups = [...new Set(listed.flatMap(({ id }) => aids.members.get(id) ?? []))];
  const strip: RowContent | undefined =
    listed.length > 0 ? { kind: "grouped", hunks: listed, groups, shown } : undefined;
  const hidden = new Set(shown ? [] : folded);
  return { hunks: hunks.filter((hunk) => !hidden.has(hunk)), examples, groupBlocks, strip };
}
