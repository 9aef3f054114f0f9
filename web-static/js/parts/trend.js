/** A bucket's crashes by day, as a line. */

import { svg } from "../dom.js";
import { counted } from "../words.js";

const HEIGHT = 20;
const MARGIN = 1;

/** @param {number[]} days ending with today */
export function trendLine(days) {
  const peak = Math.max(1, ...days);
  const width = days.length - 1;
  const points = days.map((count, day) => `${day},${HEIGHT * (1 - count / peak)}`).join(" ");

  const total = counted(days.reduce((sum, count) => sum + count, 0), "crash", "crashes");
  const label = `${total} in ${days.length} days, ${days[width]} today`;
  const frame = {
    class: "trend",
    role: "img",
    viewBox: `0 ${-MARGIN} ${width} ${HEIGHT + 2 * MARGIN}`,
    preserveAspectRatio: "none",
  };
  return svg("svg", frame,
    svg("title", {}, new Text(label)),
    svg("polygon", { points: `0,${HEIGHT} ${points} ${width},${HEIGHT}` }),
    svg("polyline", { points }));
}
