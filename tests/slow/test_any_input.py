"""Any valid input gives true checks or a clear refusal. FUZZ=10 tries ten times as many."""

import os

from hypothesis import Phase, given, settings

from tests.slow.any_input import inputs, outcome
from tests.support import every_class

EXAMPLES = {"quick": 25, "training": 4, "capstone": 2}


@every_class
def test_inputs_drawn_from_the_schema(course_class):
    examples = EXAMPLES[course_class.budget] * int(os.environ.get("FUZZ", "1"))

    @settings(max_examples=examples, phases=[Phase.generate])
    @given(inputs(course_class))
    def run(values):
        assert outcome(course_class, values).startswith(("ran", "refused"))

    run()
