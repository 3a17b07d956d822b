import type { UploadLimits } from "./choice";

/** By their paths within what was dropped. */
export type Files = Map<string, File>;

const MODEL = /\.(glb|gltf)$/i;
// An artist's folder holds these beside the export, and they are often the bulk of it.
const WORKING_FILE = /\.(blend\d*|fbx|obj|max|ma|mb|c4d|ztl|spp|psd|xcf|kra|usd[acz]?|mp4|mov|zip|rar|7z)$/i;
const HIDDEN = /(^|\/)(\.|__MACOSX\/)/;

export function browsedFiles(list: FileList | null): Files {
  return new Map([...(list ?? [])].map((file) => [file.webkitRelativePath || file.name, file]));
}

/** Call it within the drop event, after which the browser takes the items back. */
export async function droppedFiles(transfer: DataTransfer, limits: UploadLimits): Promise<Files> {
  const entries = [...transfer.items].flatMap((item) => item.webkitGetAsEntry() ?? []);
  if (entries.length === 0) return browsedFiles(transfer.files);
  const files: Files = new Map();
  for (const entry of entries) {
    if (files.size > limits.files) throw tooMany(limits);
    const path = entry.fullPath.replace(/^\//, "");
    if (HIDDEN.test(path)) continue;
    if (entry.isFile) {
      files.set(path, await new Promise((give, fail) => (entry as FileSystemFileEntry).file(give, fail)));
      continue;
    }
    const reader = (entry as FileSystemDirectoryEntry).createReader();
    const readSome = () => new Promise<FileSystemEntry[]>((give, fail) => reader.readEntries(give, fail));
    for (let some = await readSome(); some.length > 0; some = await readSome()) entries.push(...some);
  }
  return files;
}

/** Those that are worth sending. Throws if the server would refuse them. */
export function neededFiles(files: Files, limits: UploadLimits): Files {
  const shown = [...files].filter(([path]) => !HIDDEN.test(path));
  const hasModel = shown.some(([path]) => MODEL.test(path));
  const needed = shown.filter(([path]) => !(hasModel && WORKING_FILE.test(path)));
  const sizeBytes = needed.reduce((sum, [, file]) => sum + file.size, 0);
  if (needed.length === 0) throw new Error("There are no files in that. Drop a .glb, a .zip or a model's folder.");
  if (needed.length > limits.files) throw tooMany(limits);
  if (sizeBytes > limits.size_bytes) {
    const [size, limit] = [sizeBytes, limits.size_bytes].map((bytes) => Math.ceil(bytes / 1e6).toLocaleString("en"));
    throw new Error(`That is ${size} MB, and the page takes up to ${limit} MB. Give its path to 'hingeline fly'.`);
  }
  return new Map(needed);
}

function tooMany(limits: UploadLimits): Error {
  return new Error(`That is more than ${limits.files.toLocaleString("en")} files. Drop only the model's own.`);
}
