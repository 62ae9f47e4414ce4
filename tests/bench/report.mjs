// The rows of the table. A missed target makes the run exit with 1.

export function report(work, ours, limit, unit, basis = "") {
  const figure = (value) => `${value.toFixed(value < 10 ? 1 : 0)} ${unit}`;
  if (!(ours <= limit)) process.exitCode = 1;
  console.log(
    `| ${work} | ${figure(ours)} | ${figure(limit)}${basis} | ${ours <= limit ? "Met" : "Missed"} |`,
  );
}

export const against = (work, ours, factor, baseline, name) =>
  report(work, ours, factor * baseline, "ms", `: ${factor}× ${name}, ${baseline.toFixed(0)} ms`);
