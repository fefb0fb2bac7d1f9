"""A job from start to end: check, train, save along the way, and export."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic

import torch

from compmath.errors import InputError
from compmath.language import text_of
from compmath.progress import track
from compmath.scale import checkpoint, folder, tasks
from compmath.scale.config import Job
from compmath.scale.loop import Trainer
from compmath.scale.result import SUMMARY, Diverged, JobError, Stopped, Summary, read_summary
from compmath.scale.signals import on_stop_signals
from compmath.scale.tasks.base import Task
from compmath.scale.tracking import Tracker, close_abandoned, local_store
from compmath.scale.world import World, joined

REPORT_SECONDS = 1.0
"""Epochs that end closer together than this share one checkpoint and one line of output."""


def run(job: Job, say: Callable[[str], None]) -> Summary | None:
    """Run this rank's share of `job`. Only rank 0 writes, reports and returns the summary."""
    with joined(job.device, say) as world, explained(), ExitStack() as stack:
        world.on_leader(lambda: folder.check(job))
        job = job.model_copy(update=world.on_leader(lambda: folder.inherited(job)))
        torch.manual_seed(job.seed)
        trainer = Trainer(tasks.module(job.task).build(job, world.device), world)
        world.on_leader(lambda: stack.enter_context(folder.locked(job.folder)))
        world.on_leader(lambda: folder.check(job))  # another job may have come in the meantime
        if job.resume and world.on_leader(lambda: already_done(trainer.task)):
            if not world.leads:
                return None
            say(f"The job in {job.folder} had already finished.")
            close_abandoned(job.folder, "KILLED")
            return read_summary(job.folder)

        if job.resume and (saved := checkpoint.restore(job.folder, world)):
            trainer.restore(saved)
            del saved
        recorder = Recorder(trainer, world, say)
        world.on_leader(lambda: recorder.start(stack))
        train(trainer, recorder)
        if not trainer.val_rows:  # resumed after the last step
            trainer.validate()
        return recorder.finish() if world.leads else None


def already_done(task: Task) -> bool:
    """Whether the job to resume has finished. One that finished on other data is refused."""
    job = task.job
    if not folder.is_finished(job.folder):
        return False
    run, earlier = folder.read_run(job.folder), folder.recorded(job.folder)
    if run and run.fingerprint:
        same = run.fingerprint == task.fingerprint
    else:  # all that a result of 0.1.0 knows of its data
        summary = read_summary(job.folder)
        found = (job.data, len(task.train), round(task.baseline["baseline_loss"], 9))
        same = earlier and found == (
            earlier.data,
            summary.train_rows,
            round(summary.baseline_loss, 9),
        )
    if not same:
        raise InputError(
            f"The job in {job.folder} has finished, and on other data. Choose another --out, or "
            "replace it with --overwrite."
        )
    return True


def train(trainer: Trainer, recorder: "Recorder") -> None:
    """Take the remaining steps. One Ctrl-C saves and stops; a second stops at once."""

    def ask_to_stop(_: int) -> None:
        if trainer.stop_wanted:
            raise KeyboardInterrupt
        trainer.stop_wanted = True

    leads, steps = trainer.world.leads, trainer.steps()
    if leads:
        steps = track(steps, "Training", trainer.total_steps - trainer.position.step)
    try:
        with on_stop_signals(ask_to_stop):
            for may_save in steps:
                if may_save and leads:
                    recorder.save_if_due()
                if trainer.stopping:
                    trainer.world.on_leader(lambda: None)  # nobody leaves until rank 0 has saved
                    raise Stopped(
                        f"Stopped at step {trainer.position.step} of {trainer.total_steps}. "
                        + trainer.job.how_to_resume
                    )
    except Diverged as error:
        if leads:
            recorder.note_divergence()
        wider = ", or with --precision fp32" if trainer.precision == "fp16" else ""
        raise Diverged(
            f"{error} The last good checkpoint is kept in {trainer.job.folder}. "
            f"Use --resume or --overwrite with a lower --lr{wider}."
        ) from None


@contextmanager
def explained() -> Iterator[None]:
    """Turn the failures of PyTorch that a user can mend into one message."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or "can't allocate memory" in str(error):
            raise JobError(
                "The device ran out of memory. Use --overwrite with a lower --batch-size, a "
                "smaller model or --device cpu."
            ) from error
        if type(error).__module__.startswith(("torch._dynamo", "torch._inductor")):
            cause = str(error).strip().partition("\n")[0]
            raise JobError(
                f"torch.compile failed. Continue with --resume --compile off. Cause: {cause}"
            ) from error
        raise


class Recorder:
    """All that rank 0 writes: checkpoints, MLflow's run, messages and the result."""

    tracker: Tracker
    run: folder.Run

    def __init__(self, trainer: Trainer, world: World, say: Callable[[str], None]) -> None:
        self.trainer, self.world, self.say = trainer, world, say
        self.job, self.folder = trainer.job, trainer.job.folder
        self.started = self.saved_at = monotonic()
        self.saved_epochs = len(trainer.position.history)
        self.facts = {
            "device": world.device.type,
            "precision": trainer.precision,
            "ranks": world.size,
            "steps": trainer.total_steps,
            "train_rows": len(trainer.task.train),
        }

    def start(self, stack: ExitStack) -> None:
        """Open the run and write a first checkpoint, which proves that there is room for one."""
        trainer, job = self.trainer, self.job
        self.tracker = Tracker(self.folder, job.resume, self.say)
        stack.enter_context(self.tracker.running())
        self.tracker.logged = self.saved_epochs
        self.run = folder.Run(
            mlflow_run_id=self.tracker.run_id, fingerprint=trainer.task.fingerprint
        )
        folder.prepare(job, self.run)
        self.tracker.log_params(job.recipe() | self.facts | {"data": job.data or "bundled"})
        for note in trainer.task.notes:
            self.say(str(text_of(note)))
        self.say(
            f"Training on {len(trainer.task.train):,} examples and validating on "
            f"{len(trainer.task.val):,}: {trainer.total_steps:,} steps on {self.world.size} × "
            f"{self.world.device.type}, in {trainer.precision}."
        )
        if store := local_store(self.folder):
            self.say(f"MLflow store: {store}")
        if trainer.position.step:
            self.say(f"Resuming after step {trainer.position.step:,}.")
        else:
            if job.resume:
                self.say(f"{self.folder} holds no finished step, so the job starts from the first.")
            checkpoint.save(self.folder, trainer.checkpoint())
        self.started = self.saved_at = monotonic()

    def save_if_due(self) -> None:
        trainer, history = self.trainer, self.trainer.position.history
        new_epoch = len(history) > self.saved_epochs
        wait = self.job.checkpoint_seconds
        if new_epoch:
            wait = min(wait, REPORT_SECONDS if self.saved_epochs else 0)
        last = trainer.position.step == trainer.total_steps
        if not (trainer.stopping or last or monotonic() - self.saved_at >= wait):
            return
        state = trainer.checkpoint()
        self.tracker.log_history(history)
        checkpoint.save(self.folder, state)
        self.saved_at, self.saved_epochs = monotonic(), len(history)
        if new_epoch:
            scores = history[-1].model_dump(exclude={"epoch"}, exclude_none=True)
            line = "  ".join(f"{name} {value:.4g}" for name, value in scores.items())
            self.say(f"Epoch {len(history)}/{self.job.epochs}  {line}")

    def note_divergence(self) -> None:
        self.tracker.log_history(self.trainer.position.history)
        self.run.diverged = True
        folder.write_run(folder.workplace(self.folder), self.run)

    def finish(self) -> Summary:
        """Save the epoch with the lowest validation loss, and report that epoch's scores."""
        task, history = self.trainer.task, self.trainer.position.history
        task.model.load_state_dict(self.trainer.best)
        best = history[self.trainer.position.best_epoch - 1]
        summary = Summary.model_validate(
            {
                "task": self.job.task,
                "out": str(self.folder),
                "epochs": self.job.epochs,
                "val_rows": self.trainer.val_rows,
                "seconds": round(monotonic() - self.started, 3),
                "mlflow_run_id": self.tracker.run_id,
                "history": history,
                **self.facts,
                "best_epoch": best.epoch,
                **best.model_dump(exclude={"epoch"}),
                **task.baseline,
                **task.class_scores(),
            }
        )
        with folder.publishing(self.job) as new:
            task.export(new)
            (new / SUMMARY).write_text(summary.to_json(), encoding="utf-8")
        self.tracker.log_result(summary, [folder.JOB, *folder.result_files(self.job)])
        return summary
