// The project's roles, as the toolbar's buttons give them.

const buttons = [...document.querySelectorAll("[data-role]")];
const looks = new Map(buttons.map(({ dataset }) => [dataset.role, dataset.look]));
const names = [...looks.keys()];

// The role that a new non-realised mark gets.
export const GAP_ROLE = names[0];

// That of a mark whose file gave it none.
export const NO_ROLE = "unknown";

export const lookOf = (role) => (role === NO_ROLE ? "no-role" : (looks.get(role) ?? "added-role"));
export const roleName = (role) => (role === NO_ROLE ? "no role" : role);
export const firstRoleBut = (taken) => names.find((role) => !taken.includes(role));

// As few of its first letters as tell it from the roles before it.
export function letterOf(role) {
  if (role === NO_ROLE) return "–";
  const earlier = names.includes(role) ? names.slice(0, names.indexOf(role)) : names;
  const letters = [...role];
  const length = letters.findIndex((_, index) => !earlier.some((other) => other.startsWith(letters.slice(0, index + 1).join("")))) + 1;
  return letters[0].toUpperCase() + letters.slice(1, length || undefined).join("");
}
