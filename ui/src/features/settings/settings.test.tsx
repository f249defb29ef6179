import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Scope, Setting } from "../../api/generated";
import { Toast } from "../../app/Toast";
import { anAgent, aSetting } from "../../testing/builders";
import { host, later, refusal } from "../../testing/host";
import { button, choose, restart, show } from "../../testing/render";
import { EngineSettings } from "./EngineSettings";
import { SETTINGS } from "./names";
import { PriceDialog } from "./PriceDialog";

const GLOBAL: Scope = { kind: "global" };
const PROJECT: Scope = { kind: "project", project: "shop" };

/** Shows one setting, on an engine that stores what it is told. */
function showSetting(scope: Scope, first: Partial<Setting>): ReturnType<typeof show> {
  let setting = aSetting({ value_in_loop: first.value, ...first });
  host.answer({
    ListSettings: () => [setting],
    ListAgents: [anAgent({ name: "builder" }), anAgent({ name: "fixer", is_default: false })],
    SetSetting: ({ value }) => {
      const wider = scope.kind === "global" ? "default" : "global";
      setting = { ...setting, value: value ?? setting.inherited, source: value ? scope.kind : wider };
      void host.announce({ kind: "settings" });
      return setting;
    },
  });
  return show(<EngineSettings group={SETTINGS[setting.key].group} scope={scope} />);
}

const field = (): Promise<HTMLElement> => screen.findByRole("textbox");

test.each([
  ["its own value", { value: "make test", source: "project" }],
  ["the value that it would inherit", { value: "npm test", source: "project" }],
] as const)("a setting that is cleared of %s says what it inherits, and from where", async (_, own) => {
  const { user } = showSetting(PROJECT, { key: "check_command", inherited: "npm test", ...own });
  await user.clear(await field());
  await user.keyboard("{Enter}");
  await screen.findByText("From All projects");
  expect(await field()).toHaveValue("");
  expect(await field()).toHaveAttribute("placeholder", "npm test");
  expect(host.sent("SetSetting")).toEqual([{ key: "check_command", value: null, scope: PROJECT }]);
});

test.each([
  [{ key: "max_tokens" }, "No limit"],
  [{ key: "editor" }, "Automatic"],
  [{ key: "max_spend_usd", value_in_loop: "25" }, "25 for a loop"],
] as const)("an unset %o says what applies", async (setting, words) => {
  showSetting(GLOBAL, { value: "off", inherited: "off", ...setting });
  expect(await field()).toHaveAttribute("placeholder", words);
});

test("going back names the inherited value, and leaves the focus in the row", async () => {
  const { user } = showSetting(PROJECT, {
    key: "max_iterations",
    value: "9",
    inherited: "50",
    source: "project",
  });
  await user.click(await screen.findByLabelText("Go back to the inherited value: 50"));
  await waitFor(() => expect(screen.getByRole("textbox")).toHaveValue(""));
  await waitFor(() =>
    expect(screen.getByRole("listitem")).toContainElement(document.activeElement as HTMLElement),
  );
});

test("the default agent is named, and choosing the automatic one unsets it", async () => {
  const { user } = showSetting(GLOBAL, { key: "default_agent", value: "off", inherited: "off" });
  await screen.findByText("builder (automatic)");
  await choose(user, "Default agent", "fixer");
  await screen.findByLabelText("Go back to the default: Automatic");
  await choose(user, "Default agent", "Automatic");
  expect(host.sent("SetSetting").map(({ value }) => value)).toEqual(["fixer", null]);
});

test("a refused value stays in its field, and is reported again if its page is left", async () => {
  const { user, rerender } = showSetting(GLOBAL, { key: "max_iterations", value: "50", inherited: "50" });
  host.answer({ SetSetting: refusal("many is not a number.") });
  await user.type(await field(), "many{Enter}");
  expect(await screen.findByRole("alert")).toHaveTextContent("many is not a number.");
  expect(await field()).toHaveValue("many");
  rerender(<Toast />);
  expect(await screen.findByRole("alert")).toHaveTextContent("many is not a number.");
});

test("a half-typed price survives a restart, and does not leak into another model's", async () => {
  const adding = <PriceDialog price={null} onClose={() => {}} />;
  await show(adding).user.type(await screen.findByLabelText("Input"), "1.5");
  restart(<PriceDialog price={{ model: "other", rates: null, edited: false }} onClose={() => {}} />);
  expect(await screen.findByLabelText("Input")).toHaveValue("");

  const { user } = restart(adding);
  expect(await screen.findByLabelText("Input")).toHaveValue("1.5");
  await user.click(button("Cancel"));
  expect(await screen.findByText("Discard your changes?")).toBeVisible();
});

test("Test runs the notify command that has just been typed, once it is saved", async () => {
  const { user } = showSetting(GLOBAL, { key: "notify_command", value: "off", inherited: "off" });
  const stored = later<Setting>();
  host.answer({ SetSetting: stored.answer, TestNotifyCommand: null });
  await user.type(await field(), "~/bin/ping");
  await user.click(button("Test"));
  await screen.findByText("Running your command…");
  expect(host.sent("TestNotifyCommand")).toEqual([]);
  stored.give(aSetting());
  await screen.findByText("Your command has run, and reported no fault.");

  host.answer({ TestNotifyCommand: refusal("It has failed: no network") });
  await user.click(button("Test"));
  expect(await screen.findByRole("alert")).toHaveTextContent("It has failed: no network");
  expect(screen.queryByText(/reported no fault/)).toBeNull();
});
