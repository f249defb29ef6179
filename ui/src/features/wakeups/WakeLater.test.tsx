import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { aTaskDetail, TIME } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, choose, restart, show } from "../../testing/render";
import { WakeLater } from "./WakeLater";

test("a wake-up that is half set outlives Esc and a restart", async () => {
  host.provide({ parseStartTime: async () => TIME });
  const page = <WakeLater task={aTaskDetail({ actions: ["add_wakeup"] })} />;
  const { user } = show(page);
  await user.click(button("Wake later…"));
  await choose(user, "Wake it", "When a command succeeds");
  await user.type(screen.getByLabelText("Command"), "test -f built{Escape}");
  await screen.findByRole("alertdialog");
  restart(page);
  await user.click(button("Wake later…"));
  expect(screen.getByLabelText("Command")).toHaveValue("test -f built");
});
