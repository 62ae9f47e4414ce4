/**
 * Delays `open` until the menu has closed and returned the focus to its button, so that a field it opens keeps
 * the focus.
 */
export const afterMenu = (open: () => void) => () => {
  setTimeout(() => setTimeout(open));
};
