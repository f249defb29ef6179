import type { ReactNode } from "react";
import type { Task } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";

type Props = {
  task: Task;
  text: string;
  offers: { name: string; text: string }[];
  onText: (text: string) => void;
};

/** Completes a mention, or else says whom the message will wake. */
export function Recipients({ task, text, offers, onText }: Props): ReactNode {
  const mentions = text.includes("@");
  const names = useRead("GetRecipients", { task: task.id, text: mentions ? text : "" }, { keep: true }).data;
  return (
    <div className="composer-note">
      {offers.map((offer) => (
        <Button key={offer.name} small onClick={() => onText(offer.text)}>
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
