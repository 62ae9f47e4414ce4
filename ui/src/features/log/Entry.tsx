import {
  Brain,
  Check,
  ChevronRight,
  Circle,
  CircleDot,
  FileText,
  Globe,
  type LucideIcon,
  MessageSquare,
  Pencil,
  Search,
  ShieldCheck,
  ShieldX,
  Terminal,
  Trash2,
  Wrench,
  X,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LogEntry, PlanStep, Progress, ToolCall } from "../../api/types";
import { Badge } from "../../kit/Badge";
import { Dim } from "../../kit/Dim";
import { Markdown } from "../../kit/Markdown";
import { ProblemNote } from "../../kit/ProblemText";
import { Spinner } from "../../kit/Spinner";
import { Time } from "../../kit/Time";
import { classes } from "../../lib/classes";
import { useAgentTitle } from "../../widgets/agents/titles";
import styles from "./Entry.module.css";
import { Said } from "./Said";
import type { KeyedLine } from "./transcript";

const TOOL_ICONS = new Map([
  ["read", FileText],
  ["edit", Pencil],
  ["delete", Trash2],
  ["search", Search],
  ["execute", Terminal],
  ["fetch", Globe],
  ["think", Brain],
]);

const STEP_ICONS: Record<Progress, LucideIcon> = {
  pending: Circle,
  inProgress: CircleDot,
  completed: Check,
  failed: X,
};

type Props = {
  line: KeyedLine;
  /** The line's turn is still running. */
  live: boolean;
  /** The address names the line's turn. */
  highlighted: boolean;
  /** No turn has begun since the line. */
  isAfterLastPrompt: boolean;
};

export function Entry({ line, live, highlighted, isAfterLastPrompt }: Props) {
  const { entry } = line;
  switch (entry.kind) {
    case "prompt":
      return (
        <>
          <TurnHeading line={line} prompt={entry} highlighted={highlighted} />
          <Row icon={MessageSquare} title="Prompt" preview={entry.text}>
            <pre className={styles.prompt}>{entry.text}</pre>
          </Row>
        </>
      );
    case "said":
      return <Said entry={entry} at={line.at} isQueued={entry.incoming && isAfterLastPrompt} />;
    case "message":
      return <Markdown text={entry.text} />;
    case "thought":
      return (
        <Row icon={Brain} title="Thought" preview={entry.text}>
          <pre className={styles.prompt}>{entry.text}</pre>
        </Row>
      );
    case "plan":
      return <Plan steps={entry.steps} />;
    case "tool":
      return <Tool call={entry.call} live={live} />;
    case "permission":
      return (
        <Row
          icon={entry.allowed ? ShieldCheck : ShieldX}
          title={entry.title}
          end={entry.allowed ? <Badge tone="good">Allowed</Badge> : <Badge tone="bad">Denied</Badge>}
        >
          {entry.detail && <pre>{entry.detail}</pre>}
        </Row>
      );
    case "notice":
      return <pre className={styles.notice}>{entry.text}</pre>;
    case "end":
      return entry.problem ? (
        <ProblemNote error={entry.problem} />
      ) : (
        entry.stopped && <Dim>The turn was stopped.</Dim>
      );
  }
}

type HeadingProps = { line: KeyedLine; prompt: Extract<LogEntry, { kind: "prompt" }>; highlighted: boolean };

function TurnHeading({ line, prompt: { agent, member, ownTurn }, highlighted }: HeadingProps) {
  const titleOf = useAgentTitle();
  return (
    <header className={classes(styles.turn, highlighted && styles.highlighted)}>
      <h2>
        {member ?? titleOf(agent)} · Turn {ownTurn ?? line.turn}
      </h2>
      <Dim>
        {member && member !== agent && `${titleOf(agent)} · `}
        <Time at={line.at} />
      </Dim>
    </header>
  );
}

function Plan({ steps }: { steps: PlanStep[] }) {
  return (
    <ol className={styles.plan} aria-label="Plan">
      {steps.map(({ text, status }, index) => {
        const Icon = STEP_ICONS[status];
        return (
          <li key={index} data-status={status}>
            <Icon size={13} />
            {text}
          </li>
        );
      })}
    </ol>
  );
}

function Tool({ call: { kind, title, status, input, output }, live }: { call: ToolCall; live: boolean }) {
  const unfinished = status === "pending" || status === "inProgress";
  const mark =
    status === "failed" ? (
      <Badge tone="bad">Failed</Badge>
    ) : (
      unfinished && (live ? <Spinner /> : <Badge>Unfinished</Badge>)
    );
  return (
    <Row icon={TOOL_ICONS.get(kind) ?? Wrench} title={title} end={mark}>
      {(input || output) && (
        <>
          {input && (
            <pre className={styles.input}>{kind === "edit" ? <EditLines text={input} /> : input}</pre>
          )}
          {output && <pre>{output}</pre>}
        </>
      )}
    </Row>
  );
}

const SIGN_TONES: Record<string, string> = { "+": "good", "-": "bad" };

/** Colours an edit, which is a path followed by removed and added lines. Each run of like lines is one element. */
const EditLines = ({ text }: { text: string }) =>
  [...text.matchAll(/([+-]).*(?:\n\1.*)*\n?|.+\n?|[\s\S]/g)].map((run) => (
    <span key={run.index} data-tone={SIGN_TONES[run[1] ?? ""]}>
      {run[0]}
    </span>
  ));

const firstLine = (markdown: string) => /[^#\s].{0,200}/.exec(markdown)?.[0];

type RowProps = { icon: LucideIcon; title: string; preview?: string; end?: ReactNode; children: ReactNode };

/** One line, which unfolds to its `children` if it has any. */
function Row({ icon: Icon, title, preview, end, children }: RowProps) {
  const [open, setOpen] = useState(false);
  return (
    <div className={styles.row}>
      <button
        type="button"
        className={styles.summary}
        disabled={!children}
        aria-expanded={open}
        onClick={() => setOpen(!open)}
      >
        <Icon size={13} />
        <span className={styles.title}>
          {title} {preview && !open && <Dim>· {firstLine(preview)}</Dim>}
        </span>
        {end}
        {children && <ChevronRight size={12} className={styles.chevron} />}
      </button>
      {open && <div className={styles.unfolded}>{children}</div>}
    </div>
  );
}
