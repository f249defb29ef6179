import { command } from "../../api/host";
import { go } from "../../app/route";

export async function startTour(): Promise<void> {
  go({ view: "task", task: (await command("StartTour", {})).id });
}
