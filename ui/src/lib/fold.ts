// Makes text comparable whatever its case and accents. The engine's `search.rs` does the same.

export const isAscii = (text: string) => /^\p{ASCII}*$/u.test(text);

/** Leaves out the marks that are letters in their own right, such as Devanagari's vowel signs. */
const ACCENT = /(?=\p{Mn})\p{Diacritic}/gu;

/** Unicode has no decomposition for these. */
const STROKED: Record<string, string> = { ø: "o", Ø: "O", ł: "l", Ł: "L", đ: "d", Đ: "D" };

export function withoutAccents(text: string) {
  if (isAscii(text)) return text;
  const plain = text.normalize("NFKD").replace(ACCENT, "");
  return plain.replace(/[øØłŁđĐ]/g, (letter) => STROKED[letter] ?? letter);
}

export function fold(text: string) {
  if (isAscii(text)) return text.toLowerCase();
  // Going through upper case turns ß into ss.
  return withoutAccents(text).toUpperCase().toLowerCase().replaceAll("ς", "σ");
}
