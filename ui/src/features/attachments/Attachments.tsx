import { File, Paperclip, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Attachment } from "../../api/generated";
import { readAttachment } from "../../api/host";
import { IconButton } from "../../kit/Button";
import { Modal } from "../../kit/Modal";
import { bytes } from "../../lib/format";
import type { FileDraft } from "./draft";
import "./attachments.css";

type Props = { files: Attachment[]; onRemove?: (files: Attachment[]) => void };

export function Attachments({ files, onRemove }: Props): ReactNode {
  if (files.length === 0) return null;
  return (
    <ul className="attachments" aria-label="Attachments">
      {files.map((file) => (
        <li key={file.path} title={file.path}>
          <Thumbnail file={file} />
          <span className="truncate selectable">{file.name}</span>
          <span className="faint figure">{bytes(file.bytes)}</span>
          {onRemove && (
            <IconButton icon={X} small label={`Remove ${file.name}`} onClick={() => onRemove([file])} />
          )}
        </li>
      ))}
    </ul>
  );
}

export function DraftFiles({ of }: { of: FileDraft }): ReactNode {
  return (
    <>
      <Attachments files={of.files} onRemove={of.remove} />
      {of.awaitsDrop && <p className="drop-hint">Drop to attach</p>}
    </>
  );
}

export function AttachButton({ to, small }: { to: FileDraft; small?: boolean }): ReactNode {
  return (
    <IconButton
      icon={Paperclip}
      small={small}
      label="Attach files"
      title="Attach files, or paste or drop them"
      onClick={to.pick}
    />
  );
}

function Thumbnail({ file: { path, image, name } }: { file: Attachment }): ReactNode {
  const [url, setUrl] = useState<string>();
  const [enlarged, setEnlarged] = useState(false);
  useEffect(() => {
    if (!image) return;
    const made = readAttachment({ path, image }).then(URL.createObjectURL, () => undefined);
    void made.then(setUrl);
    return () => void made.then((url) => url && URL.revokeObjectURL(url));
  }, [path, image]);
  if (!url) return <File />;
  return (
    <>
      <button type="button" aria-label={`View ${name}`} onClick={() => setEnlarged(true)}>
        <img src={url} alt="" onError={() => setUrl(undefined)} />
      </button>
      {enlarged && (
        <Modal title={name} wide onClose={() => setEnlarged(false)}>
          <img className="attachment-large" src={url} alt={name} />
        </Modal>
      )}
    </>
  );
}
