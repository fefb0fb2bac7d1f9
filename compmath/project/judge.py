"""The verdict on a stage: whether it passes, and if not, which function is to blame and why."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, NamedTuple

from compmath.practice.lines import line_of
from compmath.practice.runner import Runner
from compmath.project import sources
from compmath.project.observing import (
    Files,
    Seen,
    Trial,
    alike,
    on_learner,
    on_reference,
    reference_files,
)
from compmath.project.stage import STAGES, Check, Mistake, Stage

BRIEF_SECONDS = 0.25
"""The time that a stage is first given, once an earlier one has met an endless loop."""


class Place(NamedTuple):
    stage: Stage
    function: str = ""
    line: int = 0
    code: str = ""
    """That line, if it raised an exception or was running when time ran out."""


@dataclass(frozen=True)
class Verdict:
    stage: Stage
    state: Literal["passed", "failing", "todo"]
    taken: bool = False
    solved: int = 0
    """How many checks passed before the first that did not."""
    check: Check | None = None
    got: Seen = field(default_factory=Seen)
    expected: Seen = field(default_factory=Seen)
    place: Place | None = None
    """Where to look. It may be in an earlier stage."""
    mistake: Mistake | None = None

    @property
    def passed(self) -> bool:
        return self.state == "passed"

    @property
    def loop(self) -> tuple[Stage, str] | None:
        """The function that never returned, if that is why time ran out."""
        is_stuck = self.got.failure == "timeout" and self.got.lines
        return (self.place.stage, self.place.function) if is_stuck and self.place else None


@dataclass
class Judge:
    files: Files
    runner: Runner
    taken: Sequence[str] = ()
    seeds: Sequence[int] = (0,)

    def verdict(self, stage: Stage, *, explain: bool = True) -> Verdict:
        """`explain` adds the search for the cause, which never changes the state."""
        verdict, trial = self._tried(stage)
        if explain and trial:
            verdict = self._explained(verdict, trial)
        return replace(verdict, taken=stage.name in self.taken)

    def all(self, stages: Sequence[Stage] = STAGES) -> list[Verdict]:
        """Only the first that does not pass is explained."""
        verdicts: list[Verdict] = []
        for stage in stages:
            explain = all(v.passed for v in verdicts)
            loops = {v.loop for v in verdicts if v.loop}
            brief = self._briefly(stage, loops) if loops else None
            verdicts.append(brief or self.verdict(stage, explain=explain))
        return verdicts

    def _briefly(self, stage: Stage, loops: set[tuple[Stage, str]]) -> Verdict | None:
        """The verdict, if the stage ends at once or sticks in one of the known `loops`."""
        usual = self.runner.seconds
        self.runner.seconds = min(usual, BRIEF_SECONDS)
        try:
            verdict = self.verdict(stage, explain=False)
        finally:
            self.runner.seconds = usual
        return verdict if verdict.got.failure != "timeout" or verdict.loop in loops else None

    def _tried(self, stage: Stage) -> tuple[Verdict, Trial | None]:
        """The bare verdict, and the trial that failed if there is a fault to look for."""
        if stage.name not in self.files:
            return Verdict(stage, "todo", got=Seen(failure="no-file", detail=stage.file)), None
        if self.files[stage.name] == sources.starter(stage.name):
            place = self._place(stage, stage.checks[0].of)
            return Verdict(stage, "todo", got=Seen(failure="not-written"), place=place), None
        trials = [Trial(check, seed) for seed in self.seeds for check in stage.checks]
        for n, (trial, got) in enumerate(zip(trials, self._run(stage, trials), strict=True)):
            if alike(got, expected := on_reference(stage, trial), trial.check):
                continue
            place, solved = self._place(stage, trial.check.of, got), n % len(stage.checks)
            verdict = Verdict(stage, "failing", False, solved, trial.check, got, expected, place)
            owner = next((s for name in got.lines for s in STAGES if s.name == name), stage)
            if got.failure == "not-written":
                return replace(verdict, state="todo", place=self._place(owner, "", got)), None
            if got.failure == "timeout":  # the clock has seen where, and a search would be as slow
                return replace(verdict, place=self._place(owner, trial.check.of, got)), None
            return verdict, trial
        return Verdict(stage, "passed", solved=len(stage.checks)), None

    def _explained(self, verdict: Verdict, trial: Trial) -> Verdict:
        """Run the failed check over the reference's earlier stages, to see whose fault it is."""
        stage, sound = verdict.stage, reference_files(verdict.stage.earlier)
        alone = verdict.got
        if any(self.files.get(name) != source for name, source in sound.items()):
            [alone] = self._run(stage, [trial._replace(swaps=sound)])
        if alone.failure == "exception" and alone.detail != verdict.got.detail:
            # They may rely on something that they added to an earlier file: keep it.
            sound = {name: self._lent(name, sources.to_write(name)) for name in sound}
            [alone] = self._run(stage, [trial._replace(swaps=sound)])
        if not alike(alone, verdict.expected, trial.check):
            return self._own_fault(verdict, trial._replace(swaps=sound), alone)
        # Give them back one file at a time: the first that breaks the check is to blame.
        others = [{k: source for k, source in sound.items() if k != name} for name in sound]
        seen = self._run(stage, [trial._replace(swaps=swaps) for swaps in others])
        for suspect, swaps, got in zip(stage.earlier, others, seen, strict=True):
            if got.failure == "timeout":
                break  # the search ran out of time, which is nobody's fault
            if not alike(got, verdict.expected, trial.check):
                return self._earlier_fault(verdict, suspect, trial._replace(swaps=swaps), got)
        return verdict

    def _own_fault(self, verdict: Verdict, trial: Trial, got: Seen) -> Verdict:
        stage = verdict.stage
        if mistake := self._mistake(stage, trial, got):
            return replace(verdict, mistake=mistake)
        is_there = verdict.place and verdict.place.function == trial.check.of
        if got.failure and (is_there or got.failure != "exception"):
            return verdict
        if self._mending(verdict, trial, stage, [trial.check.of]):  # wherever it was raised
            return replace(verdict, place=self._place(stage, trial.check.of))
        if got.failure:
            return verdict
        for path in self._mending(verdict, trial, stage)[:1]:  # another that the check calls
            return replace(verdict, place=self._place(stage, path))
        return verdict

    def _earlier_fault(self, verdict: Verdict, culprit: Stage, trial: Trial, got: Seen) -> Verdict:
        mending, own = self._mending(verdict, trial, culprit), self.verdict(culprit)
        place = own.place if own.place and own.place.stage == culprit else None
        if place and (place.function in mending or not mending):
            return replace(verdict, place=place, mistake=own.mistake)
        return replace(verdict, place=self._place(culprit, "".join(mending[:1]), got))

    def _mending(
        self, verdict: Verdict, trial: Trial, owner: Stage, paths: Sequence[str] = ()
    ) -> list[str]:
        """The functions of `owner` that each mend the check, when the reference's is lent."""
        paths = paths or list(sources.functions(sources.reference(owner.name)))
        swaps = [{**trial.swaps, owner.name: self._lent(owner.name, [path])} for path in paths]
        seen = self._run(verdict.stage, [trial._replace(swaps=s) for s in swaps])
        results = zip(paths, seen, strict=True)
        return [path for path, lent in results if alike(lent, verdict.expected, trial.check)]

    def _mistake(self, stage: Stage, trial: Trial, got: Seen) -> Mistake | None:
        """The known mistake that behaves as their function does, on each check of it."""
        known = [m for m in stage.mistakes if m.of == trial.check.of]

        def explains(mistake: Mistake, trial: Trial, got: Seen) -> bool:
            planted = trial._replace(swaps={stage.name: stage.with_mistake(mistake)})
            return alike(got, on_reference(stage, planted), trial.check)

        if not (known := [m for m in known if explains(m, trial, got)]):
            return None
        rest = [c for c in stage.checks if c.of == trial.check.of and c != trial.check]
        trials = [trial._replace(check=check) for check in rest]
        results = list(zip(trials, self._run(stage, trials), strict=True))
        agreed = {m.id: sum(explains(m, *result) for result in results) for m in known}
        best = max(known, key=lambda m: agreed[m.id])
        # Equal numbers are no coincidence. An equal type of exception may well be one.
        return best if not got.failure or agreed[best.id] == len(results) else None

    def _lent(self, name: str, paths: Sequence[str]) -> str:
        source = self.files.get(name, "")
        return reduce(lambda code, path: sources.lent(name, path, code), paths, source)

    def _place(self, stage: Stage, function: str, got: Seen | None = None) -> Place:
        source = self.files.get(stage.name, "")
        if got and got.failure == "no-function" and stage.name in got.lines:
            return Place(stage, got.detail)
        if got and (line := got.lines.get(stage.name)):
            return Place(stage, sources.function_at(source, line), line, line_of(source, line))
        node = sources.functions(source).get(function)
        return Place(stage, function, node.lineno if node else 0)

    def _run(self, stage: Stage, trials: Sequence[Trial]) -> list[Seen]:
        return on_learner(stage, trials, self.files, self.runner) if trials else []
