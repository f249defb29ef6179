import { Bot, ShieldCheck, User } from "lucide-react";
import type { ReactNode } from "react";
import type { Author } from "../api/generated";
import "./avatar.css";

const ICONS: Record<Author, ReactNode> = { user: <User />, agent: <Bot />, drover: <ShieldCheck /> };

export function Avatar({ of }: { of: Author }): ReactNode {
  return (
    <span className="avatar" data-of={of}>
      {ICONS[of]}
    </span>
  );
}
