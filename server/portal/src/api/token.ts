// The bearer token. It lives as long as the tab, and never stays in the URL.
import { remembered } from "../store";

export const token = remembered("sessionStorage", `errsift.token:${location.pathname}`);

/** What a header can carry. */
export const TOKEN_PATTERN = "\\s*[!-~]+\\s*";

export function takeTokenFromUrl(): void {
  const handed = new URLSearchParams(location.hash.slice(1)).get("token");
  if (handed === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  if (new RegExp(`^${TOKEN_PATTERN}$`).test(handed)) token.value = handed.trim();
}
