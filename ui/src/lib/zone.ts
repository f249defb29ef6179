import { createStore, type Store } from "./store";

/** The `time_zone` setting. Undefined is the system's. */
export const chosenZone: Store<string | undefined> = createStore<string | undefined>(undefined);

export function localZone(): string {
  return chosenZone.get() ?? Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** The webview can be too old to know a zone that the engine does. */
export function chooseZone(name: string | undefined): void {
  try {
    if (name) new Intl.DateTimeFormat(undefined, { timeZone: name });
    chosenZone.set(name);
  } catch {
    chosenZone.set(undefined);
  }
}

/** Formats times in the chosen zone, whenever it is called. */
export function inZone(options: Intl.DateTimeFormatOptions): (time: string | number) => string {
  let made: { zone: string | undefined; format: Intl.DateTimeFormat } | undefined;
  return (time) => {
    const zone = chosenZone.get();
    if (!made || made.zone !== zone) {
      made = { zone, format: new Intl.DateTimeFormat(undefined, { ...options, timeZone: zone }) };
    }
    return made.format.format(new Date(time));
  };
}
