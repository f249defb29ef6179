import { type ReactNode, useState } from "react";
import type { Price, Rates } from "../../api/generated";
import { command } from "../../api/host";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { parseDollars } from "../../lib/numbers";

export const RATES: { rate: keyof Rates; label: string }[] = [
  { rate: "input", label: "Input" },
  { rate: "output", label: "Output" },
  { rate: "cache_read", label: "Cache read" },
  { rate: "cache_write", label: "Cache write" },
];

export function PriceDialog({ price, onClose }: { price: Price | null; onClose: () => void }): ReactNode {
  const [model, setModel] = useState(price?.model ?? "");
  const [edits, setEdits] = useState<Partial<Record<keyof Rates, string>>>({});
  const text = (rate: keyof Rates): string => edits[rate] ?? String(price?.rates?.[rate] ?? "");
  const save = async (): Promise<Price> => {
    const rates = Object.fromEntries(RATES.map(({ rate, label }) => [rate, parseDollars(text(rate), label)]));
    return command("SetPrice", { model, rates: rates as Rates });
  };
  return (
    <FormModal
      title={price ? `Price of ${price.model}` : "Add a price"}
      submit="Save"
      onSubmit={save}
      onClose={onClose}
    >
      <p>US dollars per million tokens. It also prices past runs whose CLI gave no cost.</p>
      {!price && (
        <Field label="Model">{(id) => <Input id={id} mono value={model} onText={setModel} />}</Field>
      )}
      <div className="field-pair">
        {RATES.map(({ rate, label }) => (
          <Field key={rate} label={label}>
            {(id) => (
              <Input
                id={id}
                inputMode="decimal"
                value={text(rate)}
                onText={(typed) => setEdits({ ...edits, [rate]: typed })}
              />
            )}
          </Field>
        ))}
      </div>
    </FormModal>
  );
}
