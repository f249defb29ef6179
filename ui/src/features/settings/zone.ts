import { QueryObserver } from "@tanstack/react-query";
import { query } from "../../api/host";
import { cache } from "../../api/read";
import { chooseZone } from "../../lib/zone";

/** Keeps the window in the zone that the settings name. Resolves once that is known. */
export async function followZone(): Promise<void> {
  const args = { scope: { kind: "global" } } as const;
  const settings = new QueryObserver(cache, {
    queryKey: ["ListSettings", args],
    queryFn: () => query("ListSettings", args),
  });
  settings.subscribe(({ data }) => {
    const zone = data?.find(({ key }) => key === "time_zone");
    if (zone) chooseZone(zone.value === zone.default ? undefined : zone.value);
  });
  await settings.refetch({ cancelRefetch: false });
}
