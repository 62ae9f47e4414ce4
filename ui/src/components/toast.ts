import { toProblem } from "../api/problem";
import { createStore } from "../app/store";

/** A next step that a toast offers. */
export type Offer = { label: string; run: () => void };

export type Toast = {
  id: number;
  tone: "good" | "waiting" | "bad";
  message: string;
  hint?: string;
  offer?: Offer;
};

const MOST_SHOWN = 3;

export const toasts = createStore<Toast[]>([]);
let lastId = 0;

export function showProblem(error: unknown, offer?: Offer) {
  const { message, hint } = toProblem(error);
  show({ tone: "bad", message, hint, offer });
}

export function showNotice(message: string, offer?: Offer) {
  show({ tone: "good", message, offer });
}

export function showWarning(message: string, offer?: Offer) {
  show({ tone: "waiting", message, offer });
}

export function dismissToast(id: number) {
  toasts.set(toasts.get().filter((toast) => toast.id !== id));
}

function show(toast: Omit<Toast, "id">) {
  const others = toasts.get().filter(({ message }) => message !== toast.message);
  toasts.set([...others, { ...toast, id: ++lastId }].slice(-MOST_SHOWN));
}
