import { Bot, User } from "lucide-react";
import type { ReactNode } from "react";
import type { Author } from "../api/generated";
import "./avatar.css";

export function Avatar({ of }: { of: Author }): ReactNode {
  return (
    <span className="avatar" data-of={of}>
      {of === "user" ? <User /> : <Bot />}
    </span>
  );
}
