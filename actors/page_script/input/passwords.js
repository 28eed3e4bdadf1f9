// What a person has typed into password fields, so that it can be masked as the session's own passwords are.

const MOST_PASSWORDS = 4;

/** The value and the name of each password field that is filled. */
function typedPasswords() {
  const filled = /** @type {HTMLInputElement[]} */ (queryDeep("input")).filter((el) => el.value && isSecret(el));
  return filled.slice(0, MOST_PASSWORDS).map((el) => [el.value.slice(0, 1000), el.name.slice(0, 200)]);
}
