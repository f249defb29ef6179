import { Search } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";
import { Input } from "./fields";

export function SearchInput({ label, ...rest }: ComponentProps<typeof Input> & { label: string }): ReactNode {
  return (
    <div className="search">
      <Search />
      <Input aria-label={label} placeholder={label} {...rest} />
    </div>
  );
}
