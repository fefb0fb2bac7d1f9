import re
import shlex
from pathlib import Path

import azure.identity
import pytest
import yaml

from compmath.course.catalog import discover
from compmath.course.lessons import FILES, read_lesson
from compmath.course.selection import select
from tests.reference.azure.fake_azure import SUBSCRIPTION, Credential

pytestmark = pytest.mark.filterwarnings("ignore::marshmallow.warnings.Marshmallow4Warning")


@pytest.mark.parametrize("lang", FILES)
def test_the_lessons_program_submits_the_lessons_plan(cloud, run, monkeypatch, lang):
    (course_class,) = select(discover(), ["351"])
    lesson = read_lesson(course_class, lang)
    rows = "".join(f"{age},{'yes' if age % 3 else 'no'}\n" for age in range(20, 80))
    Path("clientes.csv").write_text(f"edad,compra\n{rows}")
    run(*shlex.split(re.search("^compmath azure (plan .*)", lesson, re.M)[1]))

    program = re.search("^```python\n(.*?)^```", lesson, re.S | re.M)[1]
    names = {"SUBSCRIPTION_ID": SUBSCRIPTION, "RESOURCE_GROUP": "group", "WORKSPACE": "course"}
    for placeholder, name in names.items():
        program = program.replace(placeholder, name)
    monkeypatch.setattr(azure.identity, "DefaultAzureCredential", Credential)
    exec(program, {})

    planned = yaml.safe_load(Path("plan/job.yml").read_text())
    job, cluster = cloud.only("jobs")["properties"], cloud.only("computes")["properties"]
    assert job["command"] == planned["command"]
    assert job["computeId"].endswith("/computes/gpu")
    assert job["limits"]["timeout"] == "PT1H"
    assert cloud.only("environments")["properties"]["image"] == planned["environment"]["image"]
    assert cluster["properties"]["scaleSettings"]["minNodeCount"] == 0
    assert {"job.json", "node.py", "clientes.csv"} <= {Path(blob).name for blob in cloud.blobs}
