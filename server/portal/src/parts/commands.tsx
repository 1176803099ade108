// Commands for the user to paste into a shell.
import { CopyButton } from "./icon";

/** One shell word, whatever the text: a tenant's name may come from a link. */
export const shellWord = (text: string): string =>
  /^[\w./:-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;

/** The CLI's options for this server. Its gRPC port is known only beside the usual HTTP port. */
export function serverOptions(tenant: string): string {
  const port = location.port === "7734" ? "7733" : "GRPC_PORT";
  const option = tenant && tenant !== "default" ? ` --tenant ${shellWord(tenant)}` : "";
  return `--server ${shellWord(`${location.hostname}:${port}`)}${option}`;
}

export function Command({ title, text }: { title: string; text: string }) {
  return (
    <div class="command">
      <h3>{title}</h3>
      <div class="row">
        <pre class="grow">{text}</pre>
        <CopyButton text={text} label="Copy the command" />
      </div>
    </div>
  );
}
