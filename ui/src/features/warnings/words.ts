import type { Task, Warning, WarningCode } from "../../api/generated";

export const WARNINGS: Record<WarningCode, string> = {
  secret_added: "Secret added",
  check_changed: "Check changed",
  test_removed: "Test removed",
  test_skipped: "Test skipped",
  old_tests_fail: "Old tests fail",
  ignored_changed: "Ignored file changed",
  assertion_lost: "Assertion lost",
  error_silenced: "Error silenced",
  dependency_added: "New dependency",
  no_change: "No change",
  no_check: "No check",
};

/** Much honest work has one of these, so they are mentioned and never stand out. */
export function isQuiet({ code }: Warning): boolean {
  return code === "no_change" || code === "no_check";
}

export function loud(warnings: Warning[]): Warning[] {
  return warnings.filter((warning) => !isQuiet(warning));
}

/** Says whether strong warnings keep it from landing. They are then shown in place of its activity's message. */
export function isHeld({ activity }: Task): boolean {
  return activity.action?.kind === "accept_warnings";
}

export function warningKey({ code, file, line, message }: Warning): string {
  return JSON.stringify([code, file, line, message]);
}
