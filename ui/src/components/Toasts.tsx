import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "../app/store";
import { Button } from "./Button";
import { ProblemText } from "./ProblemText";
import styles from "./Toasts.module.css";
import { dismissToast, type Toast, toasts } from "./toast";

const NOTICE_MS = 5000;
const PROBLEM_MS = 15_000;

export function Toasts() {
  return (
    <div className={styles.toasts} aria-live="polite">
      {useStore(toasts).map((toast) => (
        <ToastCard key={toast.id} toast={toast} />
      ))}
    </div>
  );
}

function ToastCard({ toast: { id, failed, message, hint = "", offer } }: { toast: Toast }) {
  const [held, setHeld] = useState(false);

  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismissToast(id), failed ? PROBLEM_MS : NOTICE_MS);
    return () => clearTimeout(timer);
  }, [id, failed, held]);

  return (
    <div
      className={styles.toast}
      role={failed ? "alert" : "status"}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
    >
      {failed ? (
        <CircleAlert size={15} className={styles.bad} />
      ) : (
        <CircleCheck size={15} className={styles.good} />
      )}
      <ProblemText problem={{ message, hint }} />
      {offer && (
        <Button
          size="small"
          onClick={() => {
            dismissToast(id);
            offer.run();
          }}
        >
          {offer.label}
        </Button>
      )}
      <Button variant="quiet" size="small" aria-label="Dismiss" onClick={() => dismissToast(id)}>
        <X size={13} />
      </Button>
    </div>
  );
}
