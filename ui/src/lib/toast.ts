import { createStore } from "zustand";
import { toProblem } from "./problem";

/** A next step that a toast offers. */
export type Offer = { label: string; run: () => void };

export type Toast = {
  id: number;
  tone: "good" | "waiting" | "bad";
  message: string;
  /** Of a problem. */
  code?: string;
  hint?: string;
  offer?: Offer;
};

const MOST_SHOWN = 3;

export const toasts = createStore<{ shown: Toast[] }>(() => ({ shown: [] }));
let lastId = 0;

export function showProblem(error: unknown, offer?: Offer) {
  show({ tone: "bad", ...toProblem(error), offer });
}

export function showNotice(message: string, offer?: Offer) {
  show({ tone: "good", message, offer });
}

export function showWarning(message: string, offer?: Offer) {
  show({ tone: "waiting", message, offer });
}

export function dismissToast(id: number) {
  toasts.setState(({ shown }) => ({ shown: shown.filter((toast) => toast.id !== id) }));
}

/** For when the cause of the problems with this code is over. */
export function dismissProblems(code: string) {
  toasts.setState(({ shown }) => ({ shown: shown.filter((toast) => toast.code !== code) }));
}

function show(toast: Omit<Toast, "id">) {
  const others = toasts.getState().shown.filter(({ message }) => message !== toast.message);
  toasts.setState({ shown: [...others, { ...toast, id: ++lastId }].slice(-MOST_SHOWN) });
}
