// Stands in for api/host.ts. It answers only what a test has told it to, and any other request fails the test.

import type { Change, CommandReplies, Problem, ProblemCode, QueryReplies } from "../api/generated";
import type * as RealHost from "../api/host";

type Replies = CommandReplies & QueryReplies;
type RequestType = keyof Replies;
type Args<T extends RequestType> = RealHost.Args<T>;

/** A reply, or a function that makes one from the request. It may throw a `Problem`. */
type Answer<T extends RequestType> = Replies[T] | ((args: Args<T>) => Replies[T] | Promise<Replies[T]>);
export type Answers = { [T in RequestType]?: Answer<T> };

/** What the host does beside passing requests to the engine, such as `pickFiles`. */
type Functions = Omit<typeof RealHost, "command" | "query">;

type Call = { name: string; args: unknown[] };

let answers: Record<string, unknown> = {};
let calls: Call[] = [];
let unanswered: string[] = [];
let dropFiles: (paths: string[]) => void = () => {};

function call(name: string, args: unknown[]): unknown {
  calls.push({ name, args });
  if (!(name in answers)) {
    unanswered.push(`${name} ${JSON.stringify(args)}`);
    return Promise.reject(problem(`The test has no answer to ${name}.`, "internal"));
  }
  const answer = answers[name];
  return typeof answer === "function" ? answer(...args) : answer;
}

/** Requests and replies go through JSON, as they do on their way to the engine. */
async function request(type: string, args: unknown): Promise<unknown> {
  const reply = await call(type, [JSON.parse(JSON.stringify(args))]);
  return JSON.parse(JSON.stringify(reply));
}

/** A module with the exports of the real one. */
export function fakeOf(real: object): object {
  const functions = Object.keys(real).map((name) => [name, (...args: unknown[]) => call(name, args)]);
  return {
    ...Object.fromEntries(functions),
    command: request,
    query: request,
    watchDrops: (_onHover: unknown, onDrop: typeof dropFiles) => {
      dropFiles = onDrop;
    },
  };
}

export function problem(message: string, code: ProblemCode = "refused"): Problem {
  return { code, message, advice: "Try something else." };
}

/** An answer that refuses the request. */
export function refusal(message: string, code?: ProblemCode): () => Promise<never> {
  return () => Promise.reject(problem(message, code));
}

/** An answer that comes only when the test calls `give`. */
export function later<T>(): { answer: () => Promise<T>; give: (reply: T) => void } {
  let give: (reply: T) => void = () => {};
  const reply = new Promise<T>((resolve) => {
    give = resolve;
  });
  return { answer: () => reply, give };
}

export const host = {
  /** Sets the answers to commands and queries. A later answer replaces an earlier one. */
  answer(more: Answers): void {
    Object.assign(answers, more);
  },

  /** Supplies the host's other functions. */
  provide(more: Partial<Functions>): void {
    Object.assign(answers, more);
  },

  /** The arguments of each command or query of this type so far. */
  sent<T extends RequestType>(type: T): Args<T>[] {
    return calls.filter(({ name }) => name === type).map(({ args }) => args[0] as Args<T>);
  },

  /** The arguments of each call to one of the other functions so far. */
  called<F extends keyof Functions>(name: F): Parameters<Functions[F]>[] {
    return calls.filter((one) => one.name === name).map(({ args }) => args as Parameters<Functions[F]>);
  },

  /** Announces changes as the engine does, so that what they make stale is read again. */
  async announce(...changes: Change[]): Promise<void> {
    // Imported late, because it imports the module that this one replaces.
    const { applyChanges } = await import("../api/live");
    applyChanges(changes);
  },

  /** Drops files on the window. */
  drop(...paths: string[]): void {
    dropFiles(paths);
  },
};

/** Forgets every answer and call, and returns the requests that had no answer. */
export function resetHost(): string[] {
  const missed = unanswered;
  answers = {};
  calls = [];
  unanswered = [];
  return missed;
}
