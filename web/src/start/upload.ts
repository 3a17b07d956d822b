import type { UploadLimits } from "../protocol.generated";

/** By their paths within what was dropped. */
export type FileMap = Map<string, File>;

// In the order in which the server prefers them.
const MODELS = [/\.(glb|gltf)$/i, /\.fbx$/i, /\.dae$/i, /\.ac$/i, /\.obj$/i, /\.ply$/i, /\.stl$/i];
// An artist's folder holds these beside the export, and they are often the bulk of it.
const WORKING_FILE =
  /\.(blend\d*|fbx|dae|ac|obj|ply|stl|max|ma|mb|c4d|ztl|spp|psd|xcf|kra|usd[acz]?|mp4|mov|zip|rar|7z)$/i;
const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;

export function browsedFiles(list: FileList | null): FileMap {
  return new Map([...(list ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

/** Call it within the drop event, after which the browser takes the items back. */
export async function droppedFiles(transfer: DataTransfer, limits: UploadLimits): Promise<FileMap> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return browsedFiles(transfer.files);
  const files: FileMap = new Map();
  for (const entry of entries) {
    if (files.size > limits.files) throw tooMany(limits);
    const path = entry.fullPath.replace(/^\//, "");
    if (HIDDEN.test(path)) continue;
    if (entry.isFile) {
      files.set(path, await new Promise((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)));
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const readSome = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    for (let some = await readSome(); some.length > 0; some = await readSome()) entries.push(...some);
  }
  return files;
}

/** Leaves out hidden files and working files. Throws if the rest exceed the server's limits. */
export function neededFiles(files: FileMap, limits: Pick<UploadLimits, "files" | "size_bytes">): FileMap {
  const shown = [...files].filter(([path]) => !HIDDEN.test(path));
  const model = MODELS.find((ending) => shown.some(([path]) => ending.test(path)));
  const needed = shown.filter(([path]) => !model || model.test(path) || !WORKING_FILE.test(path));
  const sizeBytes = needed.reduce((sum, [, file]) => sum + file.size, 0);
  if (needed.length === 0) throw new Error("There are no files in that. Drop a model's file, .zip or folder.");
  if (needed.length > limits.files) throw tooMany(limits);
  if (sizeBytes > limits.size_bytes) {
    const [size, limit] = [sizeBytes, limits.size_bytes].map((bytes) => Math.ceil(bytes / 1e6).toLocaleString("en"));
    throw new Error(`That is ${size} MB, and the page takes up to ${limit} MB. Give its path to 'hingeline fly'.`);
  }
  return new Map(needed);
}

function tooMany(limits: Pick<UploadLimits, "files">): Error {
  return new Error(`That is more than ${limits.files.toLocaleString("en")} files. Drop only the model's own.`);
}

const NOT_SENT = "The files could not be sent. Check that they are still there, and drop them again.";

/** Resolves to the upload's key in the catalogue. It uses XMLHttpRequest, since `fetch` reports no upload progress. */
export function uploadFiles(
  files: FileMap,
  signal: AbortSignal,
  progress: (fraction: number) => void,
): Promise<string> {
  const form = new FormData();
  for (const [path, file] of files) form.append("file", file, encodeURIComponent(path));
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const request = new XMLHttpRequest();
    request.open("POST", "uploads");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => progress(total ? loaded / total : 0);
    request.onloadend = () => {
      const answer: { source?: string; reason?: string } = request.response ?? {};
      if (answer.source) resolve(answer.source);
      else reject(new Error(answer.reason ?? NOT_SENT));
    };
    signal.addEventListener("abort", () => request.abort());
    request.send(form);
  });
}
