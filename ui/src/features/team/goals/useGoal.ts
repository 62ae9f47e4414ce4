import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../../api/cache";
import { api } from "../../../api/client";
import { keys } from "../../../api/keys";
import { useTasks } from "../../../api/queries";
import type { Goal, GoalCommand } from "../../../api/types";

export const useGoalTasks = (goal: Goal) => useTasks(goal.project, { goal: goal.id }).data ?? [];

export const useGoalCommand = (goal: Goal) =>
  useMutation({
    mutationFn: (action: GoalCommand["action"]) => api.actOnGoal(goal, { action }),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: keys.tasks(goal.project) }),
  });
