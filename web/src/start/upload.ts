import type { Files } from "./files";

const NOT_SENT = "The files could not be sent. Check that they are still there, and drop them again.";

/** Gives the source to choose. `fetch` cannot tell how much has gone. */
export function upload(files: Files, signal: AbortSignal, progress: (share: number) => void): Promise<string> {
  const form = new FormData();
  for (const [path, file] of files) form.append("file", file, encodeURIComponent(path));
  return new Promise((give, fail) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", "uploads");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => progress(total ? loaded / total : 0);
    request.onloadend = () => {
      const answer: { source?: string; reason?: string } = request.response ?? {};
      if (answer.source) give(answer.source);
      else fail(new Error(answer.reason ?? NOT_SENT));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}
