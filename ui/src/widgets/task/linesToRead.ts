/** "410 of 2,300 lines to read". */
export const linesToRead = (toRead: number, changed: number) =>
  `${toRead.toLocaleString("en")} of ${changed.toLocaleString("en")} lines to read`;
