import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import "./button.css";

type Props = ComponentProps<"button"> & {
  variant?: "plain" | "primary" | "quiet" | "danger";
  small?: boolean;
  icon?: LucideIcon;
  /** It ignores presses for now, but keeps its look and the focus. */
  held?: boolean;
};

export function Button({
  variant = "plain",
  small,
  icon: Icon,
  held,
  onClick,
  children,
  ...rest
}: Props): ReactNode {
  return (
    <button
      type="button"
      {...rest}
      aria-disabled={held}
      onClick={held ? undefined : onClick}
      className="button"
      data-variant={variant}
      data-small={small}
    >
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: Props & { icon: LucideIcon; label: string }): ReactNode {
  return <Button variant="quiet" aria-label={label} title={label} data-icon {...rest} />;
}
