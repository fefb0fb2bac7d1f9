// Starts the parts that this page has. None of them loads Python until it is wanted.
import { startExercise } from "./exercise.js";
import { wakeOnHover } from "./figures.js";
import { startLab } from "./lab.js";
import { keepOffline, startOffline } from "./offline.js";
import { one } from "./page.js";
import { startQuiz } from "./quiz.js";
import { showProgress, startWork } from "./work.js";

if (one("#lab form")) startLab();
if (one("#quiz")) startQuiz();
if (one("#exercise")) startExercise();
if (one(".work")) startWork(one(".work"));
if (one(".offline")) startOffline(one(".offline"));
wakeOnHover();
showProgress();
document.documentElement.classList.add("ready");
addEventListener("pageshow", showProgress);
document.fonts.ready.then(() => keepOffline(false));
