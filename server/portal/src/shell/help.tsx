import { Dialog } from "../parts/dialog";

const SHORTCUTS: Record<string, [keys: string, action: string][]> = {
  Anywhere: [
    ["1 2", "Errors, root cause"],
    ["t", "Pick a time range"],
    ["[ ]", "Earlier, later"],
    ["+ -", "Zoom in, zoom out"],
    ["r", "Refresh now"],
    ["l", "Pause or resume refreshing"],
    ["?", "These shortcuts"],
  ],
  "In a list": [
    ["/", "Search"],
    ["j k", "Next, previous"],
    ["Enter", "Open"],
  ],
  "In a category": [
    ["e", "Resolve or reopen"],
    ["m", "Mute"],
    ["j k", "Next, previous sample"],
    ["Esc", "Back to the list"],
  ],
};

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title="Keyboard shortcuts" onClose={onClose}>
      <div class="shortcuts">
        {Object.entries(SHORTCUTS).map(([place, shortcuts]) => (
          <section key={place}>
            <h3>{place}</h3>
            {shortcuts.map(([keys, action]) => (
              <p key={keys} class="row">
                <span class="grow">{action}</span>
                {keys.split(" ").map((key) => (
                  <kbd key={key}>{key}</kbd>
                ))}
              </p>
            ))}
          </section>
        ))}
      </div>
    </Dialog>
  );
}
