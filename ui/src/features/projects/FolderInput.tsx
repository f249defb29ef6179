import { FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { pickFolder } from "../../api/host";
import { Button } from "../../kit/Button";
import { Input } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";

type Props = {
  id?: string;
  label?: string;
  placeholder?: string;
  path: string;
  onPath: (path: string) => void;
};

export function FolderInput({
  id,
  label = "Folder",
  placeholder = "~/code/my-project",
  path,
  onPath,
}: Props): ReactNode {
  const action = useAction();
  const browse = (): void => action.run(() => pickFolder().then((picked) => picked && onPath(picked)));
  return (
    <>
      <div className="row">
        <Input id={id} mono aria-label={label} placeholder={placeholder} value={path} onText={onPath} />
        <Button icon={FolderOpen} onClick={browse}>
          Browse
        </Button>
      </div>
      <ProblemNote problem={action.problem} />
    </>
  );
}
