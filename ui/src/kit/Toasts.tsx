import { CircleAlert, CircleCheck, X } from "lucide-react";
import { useEffect, useState } from "react";
import { useStore } from "zustand";
import { dismissToast, type Toast, toasts } from "../lib/toast";
import { Button } from "./Button";
import { ProblemText } from "./ProblemText";
import styles from "./Toasts.module.css";

const NOTICE_MS = 5000;
const PROBLEM_MS = 15_000;

export function Toasts() {
  const { shown } = useStore(toasts);
  return (
    <div className={styles.toasts} aria-live="polite">
      {shown.map((toast) => (
        <ToastCard key={toast.id} toast={toast} />
      ))}
    </div>
  );
}

function ToastCard({ toast: { id, tone, message, hint = "", offer } }: { toast: Toast }) {
  const [held, setHeld] = useState(false);
  const Icon = tone === "good" ? CircleCheck : CircleAlert;

  useEffect(() => {
    if (held) return;
    const timer = setTimeout(() => dismissToast(id), tone === "good" ? NOTICE_MS : PROBLEM_MS);
    return () => clearTimeout(timer);
  }, [id, tone, held]);

  return (
    <div
      className={styles.toast}
      role={tone === "bad" ? "alert" : "status"}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
    >
      <Icon size={15} className={styles.icon} data-tone={tone} />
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
