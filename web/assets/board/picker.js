import { addDays } from "../lib/calendar.js";
import { byId, find } from "../lib/dom.js";
import { goTo, readView } from "../lib/view.js";

/** Chooses the day, within what the viewer may read. */
export class DayPicker {
  #input = find("day", HTMLInputElement);
  #earlier = find("earlier", HTMLButtonElement);
  #later = find("later", HTMLButtonElement);
  #anyDay;
  #day = "";

  /** @param {boolean} anyDay Without a credential, only today and yesterday can be read. */
  constructor(anyDay) {
    this.#anyDay = anyDay;
    this.#input.onchange = () => this.#input.validity.valid && this.#choose(this.#input.value);
    this.#earlier.onclick = () => this.#choose(addDays(this.#day, -1));
    this.#later.onclick = () => this.#choose(addDays(this.#day, 1));
    byId("to-today").onclick = () => this.#choose("");
  }

  /**
   * @param {string} day
   * @param {string} today
   */
  show(day, today) {
    const first = this.#anyDay ? "1970-01-01" : addDays(today, -1);
    // Writing to the field on every board would undo what is being typed in it.
    if (day === this.#day && today === this.#input.max) return;
    this.#day = day;
    Object.assign(this.#input, { min: first, max: today });
    if (this.#input.value !== day) this.#input.value = day;
    this.#earlier.disabled = day <= first;
    this.#later.disabled = day >= today;
  }

  /** @param {string} day */
  #choose(day) {
    // Today is left out of the address, so that the page follows it across midnight.
    goTo({ ...readView(), day: day === this.#input.max ? "" : day });
  }
}
