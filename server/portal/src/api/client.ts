// Calls the API through its HTTP mapping. Every type comes from the .proto files.
import type { MessageJsonType } from "@bufbuild/protobuf";

import type { Errsift } from "../../generated/errsift/v1/errsift_pb";
import { token } from "./token";

type Methods = (typeof Errsift)["method"];
export type Request<M extends keyof Methods> = MessageJsonType<Methods[M]["input"]>;
export type Reply<M extends keyof Methods> = MessageJsonType<Methods[M]["output"]>;

/** The gRPC status codes that the portal tells apart. */
export const Code = {
  unknown: 2,
  invalidArgument: 3,
  notFound: 5,
  permissionDenied: 7,
  failedPrecondition: 9,
  unavailable: 14,
  unauthenticated: 16,
} as const;

export class ApiError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }

  static from(cause: unknown): ApiError {
    return cause instanceof ApiError ? cause : new ApiError(Code.unknown, String(cause));
  }
}

interface Status {
  code?: number;
  message?: string;
}

function toError(status: Status): ApiError {
  return new ApiError(status.code ?? Code.unknown, status.message ?? "");
}

// A proxy in front of the server answers with pages of its own.
async function refusal(response: Response): Promise<ApiError> {
  const status = (await response.json().catch(() => null)) as Status | null;
  if (typeof status?.code === "number") return toError(status);
  const code = response.status >= 502 ? Code.unavailable : Code.unknown;
  return new ApiError(code, `HTTP ${response.status} ${response.statusText}`);
}

/** A method's replies: one, unless it streams them. */
export async function stream<M extends keyof Methods>(
  method: M,
  request: Request<M>,
  signal?: AbortSignal,
): Promise<[Reply<M>, ...Reply<M>[]]> {
  const lost = () => {
    throw new ApiError(Code.unavailable, "");
  };
  const name = method.charAt(0).toUpperCase() + method.slice(1);
  const response = await fetch(`errsift.v1.Errsift/${name}`, {
    method: "POST",
    headers: {
      "Content-Type": "application/json",
      ...(token.value && { Authorization: `Bearer ${token.value}` }),
    },
    body: JSON.stringify(request),
    signal,
  }).catch(lost);
  if (!response.ok) throw await refusal(response);
  const lines = (await response.text().catch(lost)).split("\n").filter((line) => line !== "");
  const [first, ...others] = lines.map((line) => {
    const reply = JSON.parse(line) as Reply<M> & { error?: Status };
    if (reply.error) throw toError(reply.error);
    return reply;
  });
  return [first ?? lost(), ...others];
}

export async function call<M extends keyof Methods>(
  method: M,
  request: Request<M>,
  signal?: AbortSignal,
): Promise<Reply<M>> {
  return (await stream(method, request, signal))[0];
}
