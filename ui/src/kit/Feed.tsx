import { ArrowDown } from "lucide-react";
import { type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Button } from "./Button";
import styles from "./Feed.module.css";

const AT_END_PX = 40;

type Props = {
  label: string;
  /** Opens at the top, and not at the newest entry. */
  fromTop?: boolean;
  /**
   * Identifies the first entry. When it changes, entries were added above, and the scroll position is adjusted
   * for them.
   */
  firstEntry?: unknown;
  footer: ReactNode;
  children: ReactNode;
};

/** A column that grows downwards. It follows its end until the reader scrolls away. */
export function Feed({ label, fromTop, firstEntry, footer, children }: Props) {
  const scroller = useRef<HTMLElement>(null);
  const place = useRef({ following: !fromTop, top: 0, height: 0, firstEntry });
  const [away, setAway] = useState(false);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element?.firstElementChild) return;
    const observer = new ResizeObserver(() => {
      if (place.current.following) element.scrollTop = element.scrollHeight;
      place.current.height = element.scrollHeight;
    });
    observer.observe(element);
    observer.observe(element.firstElementChild);
    return () => observer.disconnect();
  }, []);

  useLayoutEffect(() => {
    if (!scroller.current || place.current.firstEntry === firstEntry) return;
    place.current.firstEntry = firstEntry;
    scroller.current.scrollTop += scroller.current.scrollHeight - place.current.height;
  }, [firstEntry]);

  function onScroll({ scrollTop, scrollHeight, clientHeight }: HTMLElement) {
    const atEnd = scrollHeight - scrollTop - clientHeight < AT_END_PX;
    // New entries can move the end before the scroll event arrives, so only scrolling up stops the following.
    if (atEnd || scrollTop < place.current.top) place.current.following = atEnd;
    place.current.top = scrollTop;
    setAway(!place.current.following);
  }

  return (
    <div className={styles.feed}>
      <section
        ref={scroller}
        className={styles.scroller}
        aria-label={label}
        onScroll={(event) => onScroll(event.currentTarget)}
        onClickCapture={(event) => {
          // Unfolding an entry stops the following, which would scroll it out of sight.
          if (event.target instanceof Element && event.target.closest("[aria-expanded=false]")) {
            place.current.following = false;
          }
        }}
      >
        <div className={styles.entries}>{children}</div>
      </section>
      <footer className={styles.footer}>
        {away && (
          <Button
            className={styles.toEnd}
            size="small"
            onClick={() => scroller.current?.scrollTo({ top: scroller.current.scrollHeight })}
          >
            <ArrowDown size={12} /> Latest
          </Button>
        )}
        {footer}
      </footer>
    </div>
  );
}
