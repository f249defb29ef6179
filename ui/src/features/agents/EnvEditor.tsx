import { Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button, IconButton } from "../../kit/Button";
import { Input } from "../../kit/fields";
import type { EnvRow } from "./env";

export function EnvEditor({ rows, onRows }: { rows: EnvRow[]; onRows: (rows: EnvRow[]) => void }): ReactNode {
  const change = (row: EnvRow, part: Partial<EnvRow>): void =>
    onRows(rows.map((other) => (other === row ? { ...row, ...part } : other)));
  const add = (): void =>
    onRows([...rows, { key: (rows.at(-1)?.key ?? 0) + 1, name: "", value: "", stored: false }]);
  return (
    <fieldset className="field">
      <legend>Environment</legend>
      {rows.map((row) => (
        <div key={row.key} className="row" data-row={`variable:${row.key}`}>
          <Input
            mono
            aria-label="Variable name"
            placeholder="NAME"
            readOnly={row.stored}
            autoFocus={!row.stored}
            data-row-focus
            value={row.name}
            onText={(name) => change(row, { name })}
          />
          <Input
            type="password"
            aria-label="Variable value"
            placeholder={row.stored ? "Set. Type to replace it" : "Value"}
            value={row.value}
            onText={(value) => change(row, { value })}
          />
          <IconButton
            icon={X}
            label={`Remove ${row.name || "the variable"}`}
            onClick={() => onRows(rows.filter((other) => other !== row))}
          />
        </div>
      ))}
      <div className="row">
        <Button small icon={Plus} onClick={add}>
          Add a variable
        </Button>
        <span className="field-hint">Values are never shown again.</span>
      </div>
    </fieldset>
  );
}
