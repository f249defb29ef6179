import { useMutation } from "@tanstack/react-query";
import { useRef } from "react";
import type { Problem } from "./generated";
import { asProblem } from "./problem";

export type Action = {
  /** Does the work, unless earlier work is still under way: a double click sends one command. */
  run: (work: () => Promise<unknown>) => void;
  pending: boolean;
  problem: Problem | null;
  dismiss: () => void;
};

/** Something the user asked for, and the problem to show beside it if it was refused. */
export function useAction(): Action {
  const busy = useRef(false);
  const mutation = useMutation({
    mutationFn: (work: () => Promise<unknown>) => work(),
    onSettled: () => {
      busy.current = false;
    },
  });
  return {
    run: (work) => {
      if (busy.current) return;
      busy.current = true;
      mutation.mutate(work);
    },
    pending: mutation.isPending,
    problem: mutation.error ? asProblem(mutation.error) : null,
    dismiss: mutation.reset,
  };
}
