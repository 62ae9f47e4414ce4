import { ListChecks, PanelLeft, Redo2, Search, Undo2 } from "lucide-react";
import type { ComponentProps } from "react";
import { Button } from "../../../kit/Button";
import { Menu, MenuItem, MenuLabel, MenuSeparator } from "../../../kit/Menu";
import { classes } from "../../../lib/classes";
import { plural } from "../../../lib/format";
import { REPEATABLE } from "../../../lib/gestures";
import { linesToRead } from "../../../widgets/task/linesToRead";
import { distinct, hunkCountOf, hunksOf, isRead, needsDecision, progressInFiles } from "../model/decisions";
import { SINCE_REVIEW } from "../state/useDiffs";
import { useReview } from "../state/useReview";
import { IconButton, MenuButton } from "./buttons";
import { RevisionMenus } from "./RevisionMenus";
import styles from "./Toolbar.module.css";

export function Toolbar() {
  const { scope, setScope, since, tree, evidence, filter } = useReview();

  function showAll() {
    if (evidence.onlyGaps) filter.toggleGaps();
    setScope({});
  }

  return (
    <div className={styles.toolbar}>
      <IconButton label="File tree" aria-expanded={tree.on} onClick={() => tree.set(!tree.on)}>
        <PanelLeft size={14} />
      </IconButton>
      <Tab chosen={Object.keys(scope).length === 0 && !evidence.onlyGaps} onClick={showAll}>
        All changes
      </Tab>
      {since && (
        <Tab chosen={scope.sinceReview === true} onClick={() => setScope(SINCE_REVIEW)}>
          Since my last review · {hunkCountOf(since.files)}
        </Tab>
      )}
      <ToRead />
      <Tools />
    </div>
  );
}

/** It takes only the room that is left, so that nothing moves when the aids or the evidence arrive. */
function ToRead() {
  const { aids, evidence, filter } = useReview();
  const reading = aids.all?.reading;
  const saves = reading && aids.foldsGroups.on && reading.linesToRead < reading.changedLines;
  return (
    <div className={styles.toRead}>
      {(evidence.gapCount > 0 || evidence.onlyGaps) && (
        <Tab chosen={Boolean(evidence.onlyGaps)} title="Only hunks with gaps  ⇧T" onClick={filter.toggleGaps}>
          With gaps · {evidence.gapCount}
        </Tab>
      )}
      {aids.holdsBack && (
        <Button
          size="small"
          title="The files that you had on screen were left as they were"
          onClick={aids.release}
        >
          Fold and reorder
        </Button>
      )}
      {saves && <span>{linesToRead(reading.linesToRead, reading.changedLines)}</span>}
    </div>
  );
}

function Tools() {
  const { task, split, search, history, canDecide, foldsAccepted, aids, evidence, filter } = useReview();
  return (
    <div className={styles.tools}>
      <RevisionMenus />
      <Menu trigger={<MenuButton>{split.on ? "Split" : "Unified"}</MenuButton>}>
        <MenuItem checked={!split.on} onSelect={() => split.set(false)}>
          Unified
        </MenuItem>
        <MenuItem checked={split.on} onSelect={() => split.set(true)}>
          Split
        </MenuItem>
        <MenuSeparator />
        <MenuItem
          checked={aids.readingOrder.on}
          keyHint="Shift+O"
          onSelect={() => aids.readingOrder.set(!aids.readingOrder.on)}
        >
          Files in reading order
        </MenuItem>
        <MenuItem checked={aids.foldsGroups.on} onSelect={() => aids.foldsGroups.set(!aids.foldsGroups.on)}>
          Fold mechanical changes
        </MenuItem>
        {canDecide && (
          <MenuItem checked={foldsAccepted.on} onSelect={() => foldsAccepted.set(!foldsAccepted.on)}>
            Fold hunks accepted earlier
          </MenuItem>
        )}
        {task.evidence && (
          <MenuItem checked={Boolean(evidence.onlyGaps)} keyHint="Shift+T" onSelect={filter.toggleGaps}>
            Only hunks with gaps
          </MenuItem>
        )}
      </Menu>
      <IconButton label="Search" title="Search  /" onClick={search.open}>
        <Search size={14} />
      </IconButton>
      {canDecide && (
        <>
          <IconButton
            {...REPEATABLE}
            label="Undo"
            title={`Undo ${task.undo ?? ""}  U`}
            disabled={!task.undo}
            onClick={() => history("undo")}
          >
            <Undo2 size={14} />
          </IconButton>
          <IconButton
            {...REPEATABLE}
            label="Redo"
            title={`Redo ${task.redo ?? ""}  ⇧U`}
            disabled={!task.redo}
            onClick={() => history("redo")}
          >
            <Redo2 size={14} />
          </IconButton>
          <Menu
            trigger={
              <IconButton label="Decide many hunks">
                <ListChecks size={14} />
              </IconButton>
            }
          >
            <BulkDecisionItems />
          </Menu>
        </>
      )}
    </div>
  );
}

/** Menu items that decide many hunks at once. They cover only what was shown, in files that pass the filter. */
function BulkDecisionItems() {
  const { files, layout, actions, shownHunks, evidence } = useReview();
  const passing = evidence.onlyGaps ? distinct(layout.blocks.flatMap(({ hunks }) => hunks)) : hunksOf(files);
  const hunks = passing.filter((hunk) => hunk.decidable && shownHunks.has(hunk));
  const leftOut = progressInFiles(files).total - hunks.length;
  const rest = hunks.filter(needsDecision);
  const whitespace = rest.filter((hunk) => hunk.whitespaceOnly);
  const items = [
    { verb: "Accept", decision: "accepted", hunks: rest, noun: "undecided hunk" },
    { verb: "Reject", decision: "rejected", hunks: rest, noun: "undecided hunk" },
    { verb: "Accept", decision: "accepted", hunks: whitespace, noun: "whitespace-only hunk" },
    { verb: "Reject", decision: "rejected", hunks: whitespace, noun: "whitespace-only hunk" },
    { verb: "Reset", decision: "pending", hunks: hunks.filter(isRead), noun: "decision" },
  ] as const;
  const choices = items.map(({ verb, decision, hunks, noun }) => (
    <MenuItem
      key={verb + noun}
      disabled={hunks.length === 0}
      onSelect={() => actions.decide(hunks, decision)}
    >
      {verb} {plural(hunks.length, noun)}
    </MenuItem>
  ));
  return (
    <>
      {leftOut > 0 && (
        <MenuLabel>
          Leaves out {plural(leftOut, "hunk")} that {evidence.onlyGaps ? "the filter hides, or " : ""}you have
          not scrolled to
        </MenuLabel>
      )}
      {choices}
    </>
  );
}

const Tab = ({ chosen, ...rest }: ComponentProps<"button"> & { chosen: boolean }) => (
  <Button
    variant="quiet"
    size="small"
    className={classes(chosen && styles.chosen)}
    aria-pressed={chosen}
    {...rest}
  />
);
