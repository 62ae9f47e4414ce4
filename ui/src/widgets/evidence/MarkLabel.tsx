import { Blocks, CircleDashed, CircleHelp, History, Minus, Pin, PinOff } from "lucide-react";
import styles from "./Evidence.module.css";
import type { Mark } from "./marks";

const LOOKS = {
  unpinned: { Icon: PinOff, tone: "waiting" },
  partly: { Icon: PinOff, tone: "waiting" },
  unknown: { Icon: CircleHelp, tone: undefined },
  untried: { Icon: CircleDashed, tone: undefined },
  structural: { Icon: Blocks, tone: undefined },
  pinned: { Icon: Pin, tone: "good" },
  skipped: { Icon: Minus, tone: undefined },
};

const OUT_OF_DATE = { Icon: History, tone: undefined };

export function MarkLabel({ mark, isStale }: { mark: Mark; isStale: boolean }) {
  const { Icon, tone } = isStale ? OUT_OF_DATE : LOOKS[mark.kind];
  return (
    <span className={styles.mark} data-tone={tone}>
      <Icon size={12} />
      {isStale ? `${mark.label}, out of date` : mark.label}
    </span>
  );
}
