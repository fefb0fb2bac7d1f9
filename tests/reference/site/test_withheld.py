from tests.support import cli


def test_an_instructor_is_told_when_the_site_would_publish_a_solution(tmp_path):
    own = ["--classes", tmp_path / "own"]
    cli("new", 353, "Mía", *own)
    assert "Class 353 imports" in cli("site", tmp_path / "site", 353, *own).stderr
