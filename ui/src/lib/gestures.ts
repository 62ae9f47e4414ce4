// One gesture does one thing. The second click of a double click, or a held key, would act on whatever the first
// has brought under the pointer or the focus.

const CONTROL = "button, a, [role=menuitem], [role=option]";

/** For a control that is meant to be pressed many times, such as "Next match". */
export const REPEATABLE = { "data-repeatable": true };

export function ignoreRepeatedGestures() {
  function ignore(event: Event) {
    const control = event.target instanceof Element ? event.target.closest(CONTROL) : null;
    if (!control || control.hasAttribute("data-repeatable")) return;
    event.preventDefault();
    event.stopPropagation();
  }
  addEventListener("click", (event) => event.detail > 1 && ignore(event), { capture: true });
  addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && ignore(event), {
    capture: true,
  });
}

/** Whether holding this chord down may repeat it. Only moving may. */
export const mayRepeat = (chord: string) => /^(Shift\+)?([hjklnp]|Arrow\w+)$/i.test(chord);
