import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  CircleHelp,
  CircleMinus,
  KeyRound,
  LoaderCircle,
} from "lucide-react";
import type { Billing, Runtime } from "../../api/generated";
import type { Badge } from "../../kit/Mark";

export function health(runtime: Runtime): Badge {
  if (!runtime.enabled) return { label: "Turned off", icon: CircleMinus, tone: "neutral" };
  if (runtime.probing) return { label: "Checking", icon: LoaderCircle, tone: "neutral" };
  if (isAbsent(runtime)) return { label: "Not installed", icon: CircleDashed, tone: "neutral" };
  const fault = runtime.problem?.code;
  if (fault === "runtime_too_old") return { label: "Too old", icon: CircleAlert, tone: "warning" };
  if (fault === "sign_in_retired") return { label: "Sign-in retired", icon: KeyRound, tone: "warning" };
  if (runtime.online && runtime.sign_in === "signed_out") {
    return { label: "Signed out", icon: KeyRound, tone: "warning" };
  }
  if (runtime.problem || !runtime.online) return { label: "Not working", icon: CircleAlert, tone: "danger" };
  if (runtime.proof === "untested") return { label: "Untested", icon: CircleHelp, tone: "neutral" };
  return { label: runtime.sign_in === "signed_in" ? "Ready" : "Found", icon: CircleCheck, tone: "success" };
}

/** A known CLI that was never installed. That is ordinary, so it is not shown as a fault. */
export function isAbsent(runtime: Runtime): boolean {
  return runtime.path === null && runtime.path_override === null;
}

/** The user has given Drover its command. */
export function isRegistered(runtime: Runtime): boolean {
  return runtime.kind === "acp" && runtime.proof === null;
}

/** The command that would get it working. */
export function remedy(runtime: Runtime): string | null {
  if (!runtime.enabled || runtime.probing) return null;
  if (isAbsent(runtime) || runtime.problem?.code === "runtime_too_old") return runtime.install_command;
  return runtime.sign_in === "signed_out" ? runtime.sign_in_command : null;
}

const BILLING: Record<Billing, string | null> = {
  unknown: null,
  api_key: "Bills an API key",
  subscription: "Uses a subscription",
};

export function account({ sign_in, billing, billing_source }: Runtime): string {
  if (sign_in === "signed_out") return "Not signed in";
  const pays =
    BILLING[billing] ?? (sign_in === "signed_in" ? "Signed in" : "Sign-in is not known until it runs");
  return billing_source ? `${pays} (${billing_source})` : pays;
}
