// Turns what a user drops or picks into one file or one folder.

import { counted } from "./dom";

export interface NamedBlob {
  /** Its path, with the folders that were dropped. */
  name: string;
  data: Blob;
}

export interface Choice {
  /** The path of the file or the folder. */
  name: string;
  files: NamedBlob[];
}

async function filesIn(entry: FileSystemEntry): Promise<NamedBlob[]> {
  if (entry.isFile) {
    const data = await new Promise<File>((resolve, reject) =>
      (entry as FileSystemFileEntry).file(resolve, reject),
    );
    return [{ name: entry.fullPath.slice(1), data }];
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const files: NamedBlob[][] = [];
  for (;;) {
    // A folder is listed about a hundred entries at a time.
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) =>
      reader.readEntries(resolve, reject),
    );
    if (batch.length === 0) return files.flat();
    files.push(...(await Promise.all(batch.map(filesIn))));
  }
}

/** TypeScript lacks these parts of the File System Access API. */
interface Folder extends FileSystemDirectoryHandle {
  values(): AsyncIterable<FileSystemFileHandle | Folder>;
}
type Item = DataTransferItem & { getAsFileSystemHandle?(): Promise<Folder> };

async function filesInHandle(
  handle: FileSystemFileHandle | Folder,
  name = handle.name,
): Promise<NamedBlob[]> {
  if (handle.kind === "file") return [{ name, data: await handle.getFile() }];
  const parts: Promise<NamedBlob[]>[] = [];
  for await (const child of handle.values()) parts.push(filesInHandle(child, `${name}/${child.name}`));
  return (await Promise.all(parts)).flat();
}

/** Several things count as one folder, so that a model finds its weights and stages are put in order. */
function choiceOf(files: NamedBlob[]): Choice {
  const tops = [...new Set(files.map((file) => file.name.split("/")[0]))];
  if (tops.length === 0) throw new Error("There is no file in that.");
  if (tops.length === 1) return { name: tops[0], files };
  const first = tops.sort((a, b) => a.localeCompare(b, "en", { numeric: true }))[0];
  return inFolder(`${first} and ${counted(tops.length - 1, "more file")}`, files);
}

export function inFolder(name: string, files: NamedBlob[]): Choice {
  return { name, files: files.map((file) => ({ ...file, name: `${name}/${file.name}` })) };
}

export function picked(files: FileList): Choice {
  return choiceOf([...files].map((data) => ({ name: data.webkitRelativePath || data.name, data })));
}

/** It must be called during the event, after which the browser empties the transfer. */
export async function dropped(transfer: DataTransfer): Promise<Choice> {
  const parts = [...transfer.items].map((item: Item) => {
    const entry = item.webkitGetAsEntry();
    // Chromium cannot list an entry in a page that was opened from a file, and other browsers have no handles.
    if (entry?.isDirectory) return item.getAsFileSystemHandle?.().then(filesInHandle) ?? filesIn(entry);
    const data = item.getAsFile();
    return data ? [{ name: data.name, data }] : [];
  });
  return choiceOf((await Promise.all(parts)).flat());
}
