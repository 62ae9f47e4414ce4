import { useMutation } from "@tanstack/react-query";
import { queryClient } from "../../api/cache";
import { api } from "../../api/client";
import { keys } from "../../api/keys";
import { useMembers } from "../../api/queries";
import type { Member, ProjectId } from "../../api/types";
import { Dim } from "../../kit/Dim";
import { Checkbox } from "../../kit/Field";
import { Unavailable } from "../../kit/States";
import { Avatar } from "../../widgets/Avatar";
import { Section } from "./Section";

export function ReviewersSection({ project }: { project: ProjectId }) {
  const members = useMembers(project);
  const lead = members.data?.find(({ role }) => role === "lead");
  return (
    <Section
      title="The board's reviewers"
      about="They review each task that names no others. A change applies at once."
    >
      {!members.data && <Unavailable query={members} />}
      {members.data?.map((member) => (
        <Choice key={member.name} project={project} member={member} />
      ))}
      {members.data?.every(({ reviews }) => !reviews) && (
        <Dim>
          {lead ? `With none chosen, ${lead.name} reviews.` : "With none chosen and no lead, you review."}
        </Dim>
      )}
    </Section>
  );
}

function Choice({ project, member: { name, role, reviews } }: { project: ProjectId; member: Member }) {
  const saving = useMutation({
    mutationFn: (reviews: boolean) => api.editMember(project, name, { reviews }),
    onSuccess: () => queryClient.invalidateQueries({ queryKey: keys.members(project) }),
  });
  return (
    <Checkbox
      checked={saving.isPending ? saving.variables : reviews}
      onChange={(event) => saving.mutate(event.target.checked)}
    >
      <Avatar name={name} />
      {name} <Dim>{role}</Dim>
    </Checkbox>
  );
}
