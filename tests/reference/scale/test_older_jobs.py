"""Folders that release 0.1.0 wrote.

The archive has the inputs of a tiny job of each task, that job stopped by Ctrl-C in stopped/, and
its unbroken run in finished/.
"""

import json
import shutil
from pathlib import Path

import pytest

from compmath.errors import InputError
from compmath.scale.config import JOBS, load_job
from compmath.scale.folder import read_run
from compmath.scale.predict import Request, predict
from compmath.scale.result import read_summary
from tests.reference.scale.helpers import train


@pytest.fixture(autouse=True)
def _unpacked(_surroundings):
    shutil.unpack_archive(Path(__file__).with_name("written_by_0.1.0.zip"))


@pytest.mark.parametrize("task", JOBS)
def test_a_checkpoint_resumes_as_the_unbroken_run_went(task):
    job = load_job(Path("stopped", task, "job.json"), resume=True)
    unbroken = read_summary(Path("finished", task))
    # A bias before BatchNorm has a gradient of pure rounding, which Adam scales up to real steps
    # that differ by processor. Training cancels that bias. Validation's running mean lags behind
    # it, which moves the table's validation loss by up to 5e-4.
    slack = 3e-3 if task == "table" else 2e-5
    for ours, theirs in zip(train(job).history, unbroken.history, strict=True):
        assert ours.train_loss == pytest.approx(theirs.train_loss, abs=2e-5)
        assert ours.val_loss == pytest.approx(theirs.val_loss, abs=slack)
    assert next(predict(Request(job.folder, job.data, tokens=2)))


@pytest.mark.parametrize("task", JOBS)
def test_a_finished_job_predicts_resumes_and_can_be_replaced(task):
    path = Path("finished", task, "job.json")
    job = load_job(path, resume=True)
    assert next(predict(Request(job.folder, job.data, tokens=2)))
    assert train(job) == read_summary(job.folder)
    assert train(load_job(path, overwrite=True, epochs=1)).epochs == 1


@pytest.mark.parametrize("task", JOBS)
def test_every_value_of_its_records_is_read(task):
    folder = Path("finished", task)
    records = {"job": load_job(folder / "job.json"), "run": read_run(folder)}
    for name, record in (records | {"summary": read_summary(folder)}).items():
        stored = json.loads((folder / f"{name}.json").read_bytes())
        assert json.loads(record.model_dump_json(include=set(stored), exclude_unset=True)) == stored


def test_a_gpt_draws_the_text_that_it_drew():
    shutil.unpack_archive(Path(__file__).with_name("predicted_by_0.1.0.zip"))
    request = Request(Path("finished/gpt"), Path("prompts.txt"), tokens=12, temperature=1, seed=3)
    before = Path("predicted/gpt.jsonl").read_bytes().splitlines()
    assert list(predict(request)) == list(map(json.loads, before))


def test_a_finished_job_is_not_taken_for_one_on_other_data():
    job = load_job(Path("finished/table/job.json"), resume=True)
    Path("other.csv").write_bytes(job.data.read_bytes().replace(b"1", b"2"))
    with pytest.raises(InputError, match="other data"):
        train(job.model_copy(update={"data": Path("other.csv")}))
    job.data.write_bytes(job.data.read_bytes().replace(b",no\r", ",sí\r".encode(), 9))
    with pytest.raises(InputError, match="other data"):
        train(job)
