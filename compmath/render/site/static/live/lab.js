// The lab: its values go to Python as text, and the answer is put in place.
import { controlsOf, put } from "./controls.js";
import { draw, vega } from "./figures.js";
import { one, page } from "./page.js";
import { ask, stop } from "./python.js";

export function startLab() {
  const lab = one("#lab");
  const [form, status, bar, results, fold, back] = "form .status progress .results .fold .back"
    .split(" ")
    .map((selector) => one(selector, lab));
  const controls = controlsOf(lab);
  let [busy, outdated, typing] = [false, false, 0];

  /** @type {import("./python.js").Tell} */
  const tell = (label, done, total) => {
    status.textContent = label;
    bar.hidden = one(".stop", lab).hidden = false;
    if (total) Object.assign(bar, { max: total, value: done });
    else bar.removeAttribute("value");
  };

  function request() {
    outdated = false;
    controls.share();
    const [values, sweep, show] = [controls.values(), controls.sweep(), controls.show()];
    return { number: page.number, values, sweep, show, width: Math.min(600, results.clientWidth) };
  }

  /** @param {import("./python.js").Reply} reply */
  async function show({ error, field, html, figures, stopped }) {
    for (const line of lab.querySelectorAll(".refusal")) line.textContent = "";
    for (const control of controls.fields) control.ariaInvalid = String(control.name === field);
    const sweep = html && controls.sweep() ? `${page.words.sweep} ${controls.sweep()}` : "";
    status.textContent = stopped && !error ? page.words.stopped : sweep;
    results.classList.toggle("stale", !html);
    if (error) {
      const line = document.getElementById(`refusal-${field}`) ?? one("#refusal");
      line.textContent = error;
      fold.ariaExpanded = "true";
      line.parentElement?.scrollIntoView({ block: "nearest" });
      if (!stopped) controls.forgetOthers();
    }
    if (!html) return;
    const shelf = one(".figures", lab);
    const blank = /** @type {HTMLTemplateElement} */ (one("template", lab)).content;
    while (shelf.children.length > figures.length) shelf.lastElementChild?.remove();
    while (shelf.children.length < figures.length) shelf.append(blank.cloneNode(true));
    one(".output", lab).innerHTML = html;
    lab.dispatchEvent(new Event("output", { bubbles: true }));
    await Promise.all([...shelf.children].map((figure, place) => draw(figure, figures[place])));
  }

  /** While a run is under way, only the latest values wait for the next. */
  async function run() {
    clearTimeout(typing);
    outdated = true;
    if (busy) return;
    busy = true;
    lab.ariaBusy = "true";
    vega().catch(() => {}); // it downloads while Python starts
    try {
      while (outdated) {
        // A quick answer arrives before anything is said, so that nothing flickers.
        const slow = window.setTimeout(() => bar.hidden && tell(page.words.running), 400);
        const reply = await ask("run", request, (label, done, total) => {
          if (label !== page.words.running || !bar.hidden) tell(label, done, total);
        });
        clearTimeout(slow);
        bar.hidden = one(".stop", lab).hidden = true;
        await show(reply);
        if (reply.stopped) break;
      }
    } catch {
      await show({ error: page.words.unreachable, stopped: true });
    }
    busy = false;
    lab.ariaBusy = "false";
  }

  /** @param {string} query */
  function runWith(query) {
    controls.read(query);
    run();
  }

  form.addEventListener("input", ({ target }) => {
    const moved = /** @type {HTMLInputElement} */ (target);
    const isSlider = moved.type === "range";
    const field = /** @type {HTMLInputElement} */ (isSlider ? moved.nextElementSibling : moved);
    put(field, moved.value);
    if (controls.sweep().startsWith(`${field.name}=`)) controls.forgetOthers();
    clearTimeout(typing);
    if (!page.quick) return;
    if (isSlider || field instanceof HTMLSelectElement) run();
    else typing = window.setTimeout(run, 400);
  });
  form.addEventListener("change", () => page.quick || run());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (page.quick || !busy) run();
  });
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    runWith("");
  });
  one(".stop", lab).addEventListener("click", () => stop());
  fold.addEventListener("click", () => {
    fold.ariaExpanded = String(fold.ariaExpanded !== "true");
  });

  const links = [...document.querySelectorAll(`a.try[href^="${page.number}.html"]`)];
  for (const [experiment, link] of links.entries()) {
    /** @type {HTMLAnchorElement} */ (link).addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      history.replaceState({ experiment }, "");
      history.pushState(null, "", "#lab");
      back.hidden = false;
      lab.scrollIntoView();
      one(".main", form).focus({ preventScroll: true });
      runWith(/** @type {HTMLAnchorElement} */ (link).search);
    });
  }
  back.addEventListener("click", () => history.back());
  // Back returns to the experiment, wherever the new results have pushed it.
  addEventListener("popstate", ({ state }) => {
    setTimeout(() => links[state?.experiment]?.scrollIntoView({ block: "center" }), 50);
    back.hidden = true;
    controls.share();
  });

  one("fieldset", lab).removeAttribute("disabled");
  controls.read(location.search);
  if (controls.sweep() || Object.keys(controls.values()).length) {
    if (!location.hash) lab.scrollIntoView();
    run();
  }
}
