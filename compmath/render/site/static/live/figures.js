// Figures drawn by Vega, which gives their values on hover or tap.
import { library, one, page } from "./page.js";

export const vega = () => import(library("vega.js"));

const LOWER = "\u2063"; // as in compmath.render.html.figures

/**
 * @typedef {{mark: object, encoding: object, data: {name: string, values: object[]}}} Layer
 * @typedef {{description: string, usermeta: {shaded: boolean}, layer: Layer[], width: number,
 *   height: number, padding: object, params: {name: string, value: unknown}[]}} Spec
 * @type {WeakMap<Element, {view: any, box: HTMLElement, form: string}>}
 */
const drawn = new WeakMap();

/** @param {SVGTextElement} text */
function lowerSubscripts(text) {
  const pieces = (text.textContent ?? "").split(LOWER).map((piece, place) => {
    const span = document.createElementNS("http://www.w3.org/2000/svg", "tspan");
    if (place) span.setAttribute("dy", place % 2 ? "3" : "-3");
    if (place % 2) span.setAttribute("font-size", "78%");
    span.textContent = piece;
    return span;
  });
  if (pieces.length > 1) text.replaceChildren(...pieces);
}

/** New numbers in a compiled figure. Its tooltips wait for a pointer.
 * @param {any} view @param {HTMLElement} box @param {Spec} spec */
function refill(view, box, spec) {
  view.width(spec.width).height(spec.height).padding(spec.padding);
  for (const { name, value } of spec.params) view.signal(name, value);
  for (const { name, values } of spec.layer.map(({ data }) => data)) {
    view.data(name, name === "hover" ? [] : values);
    if (name !== "hover") continue;
    box.onpointerdown = box.onpointermove = () => {
      box.onpointerdown = box.onpointermove = null;
      view.data(name, values).runAsync();
    };
  }
  return view.runAsync();
}

/** Compiling is the slow part, so it is done only when the marks change.
 * @param {Element} figure @param {Spec} spec */
export async function draw(figure, spec) {
  const form = JSON.stringify(spec.layer.map((one) => [one.data.name, one.mark, one.encoding]));
  let now = drawn.get(figure);
  if (now?.form === form) {
    await refill(now.view, now.box, spec);
  } else {
    const box = Object.assign(document.createElement("div"), { role: "img" });
    const view = await (await vega()).draw(box, spec);
    now?.view.finalize();
    now = { view, box, form };
    drawn.set(figure, now);
    one(".drawing", figure).replaceChildren(box);
  }
  now.box.querySelectorAll("text").forEach(lowerSubscripts);
  now.box.ariaLabel = spec.description;
  one(".drawing", figure).classList.toggle("shaded", spec.usermeta.shaded);
}

/** A stored picture comes alive when it is first pointed at or tapped. That needs no Python. */
export function wakeOnHover() {
  for (const figure of document.querySelectorAll("figure[data-name]")) {
    const wake = async (/** @type {MouseEvent} */ { type, clientX, clientY }) => {
      const specs = fetch(`figures/${page.number}.json`).then((response) => response.json());
      const [all] = await Promise.all([specs, vega()]);
      const size = figure.querySelector("img")?.currentSrc.match(/(narrow|wide)\.svg$/)?.[1];
      if (size) await draw(figure, all[figure.getAttribute("data-name") ?? ""][size]);
      const again = new MouseEvent(type, { clientX, clientY, bubbles: true });
      document.elementFromPoint(clientX, clientY)?.dispatchEvent(again);
    };
    // Offline, the picture stays as it is. A finger that only scrolls past wakes nothing.
    const picture = one("img", figure);
    picture.addEventListener("click", (event) => wake(event).catch(() => {}));
    picture.addEventListener("pointerenter", (event) => {
      if (event.pointerType === "mouse") wake(event).catch(() => {});
    });
  }
  const hide = () => document.getElementById("vg-tooltip-element")?.classList.remove("visible");
  for (const name of ["scroll", "pointerdown"]) addEventListener(name, hide, true);
}
