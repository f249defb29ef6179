import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import "./button.css";

type Props = ComponentProps<"button"> & {
  variant?: "plain" | "primary" | "quiet" | "danger";
  small?: boolean;
  icon?: LucideIcon;
};

export function Button({ variant = "plain", small, icon: Icon, children, ...rest }: Props): ReactNode {
  return (
    <button type="button" {...rest} className="button" data-variant={variant} data-small={small}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="quiet" aria-label={label} title={label} data-icon {...rest} />;
}
