from benchmarks.diagnosis import results
from tests.slow.attempts import ATTEMPTS


def test_labelled_attempts_are_told_their_cause_or_a_wrong_line_of_theirs(tmp_path):
    for name, source in ATTEMPTS.items():
        (tmp_path / f"{name}.py").write_text(f"import numpy as np\n{source}", encoding="utf-8")
    for result in results(sorted(tmp_path.glob("*.py"))):
        assert result.is_helped if result.wrong_lines else result.passed, result
