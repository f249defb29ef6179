import type { ReactNode } from "react";
import type { Task } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import type { Completion } from "./mention";

type Props = {
  task: Task;
  text: string;
  offers: Completion[];
  onPick: (offer: Completion) => void;
};

/** Completes a mention, or else says whom the message will wake. */
export function Recipients({ task, text, offers, onPick }: Props): ReactNode {
  const mentions = text.includes("@");
  const names = useRead("GetRecipients", { task: task.id, text: mentions ? text : "" }, { keep: true }).data;
  return (
    <div className="composer-note">
      {offers.map((offer) => (
        <Button key={offer.name} small onClick={() => onPick(offer)}>
          @{offer.name}
        </Button>
      ))}
      {offers.length > 0 ? (
        <span>
          <kbd>Tab</kbd> completes the name
        </span>
      ) : (
        text.trim() &&
        names &&
        (names.length > 0 ? `Goes to ${names.join(" and ")}` : "Waits for an assignee")
      )}
    </div>
  );
}
