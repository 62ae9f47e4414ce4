import { ChevronDown } from "lucide-react";
import type { ComponentProps } from "react";
import { Button } from "../../../kit/Button";

type Props = ComponentProps<"button">;

export const IconButton = ({ label, title = label, ...rest }: Props & { label: string }) => (
  <Button variant="quiet" size="small" aria-label={label} title={title} {...rest} />
);

export const MenuButton = ({ children, ...rest }: Props) => (
  <Button variant="quiet" size="small" {...rest}>
    {children}
    <ChevronDown size={12} />
  </Button>
);
