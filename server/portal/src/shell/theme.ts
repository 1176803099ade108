// Light or dark: as the system says, until the user picks the other.
import { remembered, Store } from "../store";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
const systemTheme = () => (systemIsDark.matches ? "dark" : "light");
const picked = remembered("localStorage", "errsift.theme");

export const theme = new Store("");

function apply(): void {
  theme.value = document.documentElement.dataset.theme = picked.value || systemTheme();
}
apply();
picked.subscribe(apply);
systemIsDark.addEventListener("change", apply);

export function toggleTheme(): void {
  const other = theme.value === "dark" ? "light" : "dark";
  picked.value = other === systemTheme() ? "" : other;
}

/** The present value of a colour in base.css, for a canvas. */
export function colour(name: string): string {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
}
