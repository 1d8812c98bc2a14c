/** What the page and its worker say to each other. */

export type Attachments = Record<string, string | Blob | ArrayBuffer | Uint8Array>;

export type SnapshotUse = "use" | "make" | "none";

export type ToWorker =
  | { type: "start"; deferred: string; version: string; snapshot: SnapshotUse }
  | { type: "asset"; name: string; content: Uint8Array<ArrayBuffer> }
  | { type: "missing"; name: string; reason: string }
  | { type: "request"; request: string; attachments: Attachments };

export type FromWorker =
  | { type: "running" }
  | { type: "need"; name: string }
  | { type: "unreadable"; name: string }
  | { type: "progress"; message: string; fraction: number | null }
  | { type: "answer"; answer: string }
  | { type: "failure"; reason: string; trace: string; fatal: boolean };
