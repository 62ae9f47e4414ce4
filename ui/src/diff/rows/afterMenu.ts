/** A menu that closes gives the keyboard back to its button. An item that opens a field runs after that. */
export const afterMenu = (open: () => void) => () => {
  setTimeout(() => setTimeout(open));
};
