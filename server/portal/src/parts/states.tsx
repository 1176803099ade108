// What a page shows in place of an answer.
import "./parts.css";

import type { ComponentChildren } from "preact";

import { type ApiError, Code } from "../api/client";
import { token, TOKEN_PATTERN } from "../api/token";
import { type Query, refresh } from "../api/use_query";
import { ALL_TIME } from "../view";
import { onSubmit } from "./form";
import { Link } from "./link";

export function Loading() {
  return (
    <p class="loading" role="status">
      Loading…
    </p>
  );
}

export function Notice({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <section class="notice stack">
      <h2>{title}</h2>
      {children}
    </section>
  );
}

const focusOnMount = (input: HTMLInputElement | null) => input?.focus();

function TokenForm() {
  const use = (field: (name: string) => string) => {
    token.value = field("token");
    refresh();
  };
  return (
    <form class="row" onSubmit={onSubmit(use)}>
      <input
        ref={focusOnMount}
        class="grow"
        type="password"
        name="token"
        aria-label="Token"
        placeholder="errsift_…"
        pattern={TOKEN_PATTERN}
        required
      />
      <button class="primary">Use token</button>
    </form>
  );
}

/** The server's message, as a sentence. */
export function sentenceOf({ message, code }: ApiError): string {
  if (!message) return code === Code.unavailable ? "The server does not answer." : "";
  return message.charAt(0).toUpperCase() + message.slice(1) + (/[.?]$/.test(message) ? "" : ".");
}

/** Says what went wrong, and what to do about it. */
export function Problem({ error }: { error: ApiError }) {
  const said = <p role="alert">{sentenceOf(error)}</p>;
  switch (error.code) {
    case Code.unauthenticated:
      return (
        <Notice title="This server needs a token">
          {token.value && (
            <p role="alert" class="fault">
              The server does not know that token.
            </p>
          )}
          <p>
            Paste one with the <code>read</code> scope. It stays in this tab. Whoever runs the
            server can make one with <code>errsift token</code>.
          </p>
          <TokenForm />
        </Notice>
      );
    case Code.permissionDenied:
      return (
        <Notice title="The server does not allow this">
          {said}
          <p>
            Reading takes a token with the <code>read</code> scope for this tenant. Pick another
            tenant, or use another token.
          </p>
          <TokenForm />
        </Notice>
      );
    case Code.unavailable:
      return (
        <Notice title="Cannot reach errsift">
          {said}
          <p>
            Check that <code>errsiftd</code> is running. This page keeps trying.
          </p>
        </Notice>
      );
    case Code.notFound:
      return (
        <Notice title="Not found">
          {said}
          <p>It may have expired, or belong to another tenant.</p>
          <Link to={{ ...ALL_TIME, category: "", page: "" }}>See all errors</Link>
        </Notice>
      );
    default:
      return (
        <Notice
          title={error.code === Code.invalidArgument ? "This view is not valid" : "That failed"}
        >
          {said}
          <a href="./">Start again from the overview</a>
        </Notice>
      );
  }
}

/** A query's answer. If a refresh fails, the last answer stays under a warning. */
export function Answer<T>(props: { query: Query<T>; children: (data: T) => ComponentChildren }) {
  const { data, error, stale } = props.query;
  if (error && (!data || error.code !== Code.unavailable)) return <Problem error={error} />;
  if (!data) return <Loading />;
  return (
    <div class="answer stack" aria-busy={stale}>
      {error && (
        <p class="banner" role="alert">
          <strong>These figures may be out of date.</strong> {sentenceOf(error)} Trying again…
        </p>
      )}
      {props.children(data)}
    </div>
  );
}
