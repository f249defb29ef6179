import { Check, Clock3, type LucideIcon, ScrollText, Send } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { Author, Delivery, Post, Run, Time, Timing } from "../../api/generated";
import { go } from "../../app/route";
import { Avatar } from "../../kit/Avatar";
import { Button } from "../../kit/Button";
import { Clock } from "../../kit/figures";
import { Markdown } from "../../kit/Markdown";
import { TypedText } from "../../kit/TypedText";
import { Attachments } from "../attachments/Attachments";
import { LiveTail } from "../transcript/LiveTail";

const DELIVERIES: Record<Delivery, { label: string; icon: LucideIcon }> = {
  waiting: { label: "Goes to the next run", icon: Clock3 },
  sending: { label: "Sending", icon: Send },
  delivered: { label: "Delivered", icon: Check },
};

/** For a message that was sent during a run. */
const TIMINGS: Record<Timing, Partial<Record<Delivery, string>>> = {
  now: { sending: "Goes in at the agent’s next step", delivered: "Delivered during the run" },
  after_run: { delivered: "Delivered after the run" },
  interrupt: { waiting: "Interrupting the run", delivered: "Interrupted the run" },
};

type FrameProps = {
  /** What a search hit calls it. */
  id?: number | "instruction";
  /** A search led here. */
  sought?: boolean;
  author: Author;
  name: string;
  at: Time;
  aside?: ReactNode;
  children: ReactNode;
};

export function PostFrame({ id, sought, author, name, at, aside, children }: FrameProps): ReactNode {
  return (
    <article
      className="post"
      data-author={author}
      data-post={id}
      data-sought={sought || undefined}
      tabIndex={sought ? -1 : undefined}
    >
      <Avatar of={author} />
      <header>
        <span className="post-name truncate">{name}</span>
        <Clock time={at} />
        {aside}
      </header>
      <div className="post-body">{children}</div>
    </article>
  );
}

/** `outdated` marks the result of a check or an audit of files that have since changed. */
type PostProps = { post: Post; outdated: boolean; sought: boolean };

export const PostView = memo(function PostView({ post, outdated, sought }: PostProps): ReactNode {
  const delivery = post.delivery && DELIVERIES[post.delivery];
  const Text = post.author === "user" ? TypedText : Markdown;
  return (
    <PostFrame
      id={post.id}
      sought={sought}
      author={post.author}
      name={{ user: "You", drover: "Drover", agent: post.agent ?? "Agent" }[post.author]}
      at={post.at}
      aside={
        outdated ? (
          <span className="tag">Outdated</span>
        ) : post.archived ? (
          <span className="tag">Earlier thread</span>
        ) : post.kind === "claim" ? (
          <span className="tag">Claims done</span>
        ) : (
          delivery && (
            <span className="post-delivery marked">
              <delivery.icon />
              {(post.timing && post.delivery && TIMINGS[post.timing][post.delivery]) ?? delivery.label}
            </span>
          )
        )
      }
    >
      {post.text && <Text text={post.text} />}
      <Attachments files={post.attachments} />
    </PostFrame>
  );
});

/** Stands where the agent's answer will be, and shows what it is doing meanwhile. */
export function WorkingPost({ run }: { run: Run }): ReactNode {
  const open = (
    <Button
      variant="quiet"
      small
      icon={ScrollText}
      onClick={() => go({ view: "task", task: run.task, run: run.id })}
    >
      Full transcript
    </Button>
  );
  return (
    <PostFrame author="agent" name={run.agent} at={run.started_at ?? run.created_at} aside={open}>
      <section className="post-live" aria-label="Live output">
        <LiveTail run={run.id} />
      </section>
    </PostFrame>
  );
}
