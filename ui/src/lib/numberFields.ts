// Reads numbers that were typed into a form. `label` names the field in the error.

import { ApiError } from "./problem";

export const invalid = (message: string, hint: string) =>
  new ApiError({ code: "invalid_input", message, hint });

export function wholeNumber(text: string, least: number, label: string) {
  if (/^\d{1,9}$/.test(text.trim()) && Number(text) >= least) return Number(text);
  throw invalid(`${label} can't be "${text}"`, `Give a whole number, ${least} or more.`);
}

export function share(text: string, label: string) {
  if (/^\d*\.?\d+$/.test(text.trim()) && Number(text) <= 1) return Number(text);
  throw invalid(`${label} can't be "${text}"`, "Give a number from 0 to 1, such as 0.7.");
}
