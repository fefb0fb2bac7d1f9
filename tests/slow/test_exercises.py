from compmath.practice.proof import flaws
from tests.practice.test_exercises import SEEDS, every_exercise


@every_exercise
def test_it_is_proved_on_the_other_seeds(course_class):
    assert flaws(course_class, SEEDS[1:]) == []
