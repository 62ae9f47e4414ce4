// A world with the recorded board's agent in it, which does what a content agent would unless told otherwise.

import { bareWorld } from "../../support/bare-world.mjs";
import { addPuppet } from "../../support/puppet.mjs";
import { held, report } from "../../support/workflows.mjs";
import { restoreFolder } from "./folder.mjs";

export const AGENT = "scripted";

/** The numbers of the recorded tasks. The goal's two are `first` and `second`. */
export const TASK = {
  merged: 1,
  closed: 2,
  deleted: 3,
  inProgress: 4,
  todo: 5,
  completed: 6,
  review: 7,
  needsFix: 8,
  approved: 9,
  unfinished: 10,
  planned: 11,
  inWorkflow: 12,
  first: 13,
  second: 14,
};

/** The command that added the task which has a key. */
export const ADD_TODO = [
  ...["task", "add", "Write the manual", "--description", "With *examples*.", "--key", "manual"],
  ...["--label", "docs", "--blocked-by", TASK.inProgress, "--agent", AGENT, "--permissions", "all"],
];

const USUAL_MOVES = {
  async owner(turn) {
    await turn.handIn({ [`task-${turn.id}.txt`]: "Done\n" });
    turn.end();
  },
  async reviewer(turn) {
    await turn.call("review_approve", { taskId: turn.id, note: "It reads well." });
    turn.end();
  },
  desk: (turn) => turn.end(),
  step: (turn) => report(turn),
};

/** No agent of the machine's is on its PATH, since `doctor` would start it. */
export function emptyWorld(t) {
  const world = bareWorld(t);
  world.env.MUSTER_EDITOR = "env true";
  return world;
}

/** Plays every turn of the agent. `hold(seat)` gives the next turn in that seat to the caller instead. */
export async function playAgent(t, world, { isAdded }) {
  const puppet = await addPuppet(t, world, { name: AGENT, resumes: true, isAdded });
  const holds = {};
  async function play() {
    for (;;) {
      const turn = await puppet.nextTurn();
      const move = holds[turn.seat]?.shift() ?? USUAL_MOVES[turn.seat];
      // A turn that is stopped loses the board. Any other failure shows in what the test then waits for.
      Promise.resolve(move(turn)).catch(() => turn.end());
    }
  }
  void play();
  return function hold(seat) {
    const move = held();
    holds[seat] = [...(holds[seat] ?? []), move];
    return move.turn;
  };
}

/** A release's board, as its user finds it after upgrading. */
export async function openBoard(t, release) {
  const world = emptyWorld(t);
  const repo = restoreFolder(world, release);
  return { world, repo, hold: await playAgent(t, world, { isAdded: true }) };
}

/** A merge waits for these to be resolved. */
export async function openThreads(repo, id) {
  const { comments } = await repo.muster("task", "show", id);
  return comments.filter(({ kind, replyTo, resolved }) => kind === "comment" && !replyTo && !resolved);
}
