import { Chart } from "../lib/chart.js";
import { byId } from "../lib/dom.js";
import { compact, number } from "../lib/format.js";
import { text } from "./text.js";

/** The chart of how many walkers have how many steps. */
export class Spread {
  #chart = new Chart(byId("spread-chart"), text.spread);

  /**
   * @param {import("./types.js").Board["spread"]} ranges
   * @param {number} marked A total whose range stands out, or 0.
   */
  show(ranges, marked) {
    byId("spread").hidden = ranges.length === 0;
    const tickGap = ranges.length > 30 ? 10 : 5;
    const columns = ranges.map(({ from, to, userCount }, index) => ({
      label: text.range(to === null ? `${number(from)}+` : `${number(from)}–${number(to - 1)}`, userCount),
      tick: index % tickGap === 0 ? compact(from) : "",
      parts: [
        { value: userCount, tone: marked > 0 && marked >= from && marked < (to ?? Infinity) ? "chosen" : "accent" },
      ],
    }));
    this.#chart.draw(columns, text.spreadCaption);
  }
}
