import os
import shlex
import signal
import subprocess
import sys

import pytest

import compmath
from compmath.course.catalog import CourseClass
from compmath.course.problems import flaws, questions
from compmath.language import speaking
from compmath.practice.lines import as_text
from compmath.practice.quiz import Quiz, closing_class
from tests.practice.own_problems import write_class
from tests.support import called, cli

LESSON_ANSWERS = ["-2", "0,731", "−0.335", "9,1×10^-13", "3,183", "0.47", "6.147"]
RELEASED = {  # what version 0.1.0 expected for each seed
    0: [-2.0, 0.731059, -0.334759, 9.09495e-13, 3.18328, 0.471083, 6147],
    1: [-0.666667, 0.768525, -0.909969, 1.49012e-08, 2.68643, 0.148539, 51225],
    7: [-0.666667, 0.598688, -0.423883, 3.46945e-18, 6.28823, 0.471083, 45078],
    42: [-0.5, 0.598688, -0.829047, 7.20576e-12, 5.60447, 0.269519, 47127],
    299: [-0.666667, 0.622459, -0.666667, 1.19209e-07, 7.74704, 0.599021, 8196],
    9999: [-1.0, 0.71095, -0.888834, 3.8147e-06, 4.05964, 0.433334, 30735],
    2147483647: [-2.0, 0.377541, -0.666667, 4.1943e-05, 6.08068, 0.261955, 55323],
}


@pytest.fixture
def own(tmp_path):
    return write_class(tmp_path)


def sit(answers, seed=0, retry=False):
    quiz, shown, typed = Quiz("", seed, questions(closing_class(), seed, "en")), [], iter(answers)
    with speaking("en"):
        quiz.ask(lambda _: next(typed, None), shown.extend, retry=retry)
        return [mark for marks in quiz.marks for mark in marks], as_text(shown + quiz.summary(""))


def quiz_own(own, *args, answers="", run=called):
    return run("quiz", 901, "--classes", own.parent, "--lang", "en", *args, input=answers)


@pytest.mark.parametrize("seed", RELEASED)
def test_a_seed_keeps_its_closing_questions(seed):
    answers = [q.steps[0].answer.item() for q in questions(closing_class(), seed, "es")]
    assert answers == pytest.approx(RELEASED[seed], rel=1e-5, abs=0)


def test_the_tolerance_is_relative_and_counts_have_none():
    marks, _ = sit(["-2.03", "0.75", "0", "0", "3.2", "0.47", "6146"])
    assert marks == [True, False, False, False, True, True, False]


def test_the_working_comes_only_after_the_answer():
    assert "v₂ = −2" not in sit([])[1]
    assert "v₂ = −2" in sit([""])[1]


def test_a_mistake_is_named_with_the_class_to_review():
    _, shown = sit([*LESSON_ANSWERS[:6], "6144"])
    assert "The biases are missing." in shown
    assert "Score: 6 of 7." in shown
    assert shown.count("compmath show") == shown.count("compmath show 346") == 1


def test_a_typo_is_asked_again_only_of_someone_typing():
    assert sit(["dos", "1 2", "-2"], retry=True)[0] == [True]
    assert sit(["dos", "0.731"], retry=False)[0] == [False, True]


def test_class_352_solves_the_same_questions():
    answers = [str(row.respuesta) for row in compmath.run(352, semilla=7).respuestas]
    assert all(sit(answers, seed=7)[0])
    assert not all(sit(answers, seed=8)[0])


def test_piped_answers_from_a_windows_file():
    done = cli("quiz", "--seed", 0, input="\ufeff" + "\r\n".join(LESSON_ANSWERS))
    assert (done.returncode, done.stderr) == (0, "")
    assert "Aciertos: 7 de 7." in done.stdout
    assert done.stdout.endswith("compmath quiz --seed 0\nIn English: add --lang en\n")


def test_the_end_of_input_gives_the_score_so_far_and_the_seed():
    done = called("quiz", "--lang", "en", input="\n")
    assert (done.returncode, done.stderr) == (1, "")
    assert "Score: 0 of 7. Not reached: 6." in done.stdout
    seed = int(done.stdout.rpartition("--seed ")[2].split()[0])
    assert questions(closing_class(), seed, "en")[0].statement in done.stdout


@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_gives_the_score_so_far():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(
        [sys.executable, "-m", "compmath", "quiz", "--seed", "0"],
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        **pipes,
    ) as quiz:
        quiz.stdin.write(b"-2\n")
        quiz.stdin.flush()
        next(line for line in quiz.stdout if line.startswith(b"2/7"))
        quiz.send_signal(signal.SIGINT)
        shown = quiz.stdout.read()
        assert (quiz.wait(), quiz.stderr.read()) == (130, b"")
    assert b"Aciertos: 1 de 7." in shown


@pytest.mark.skipif(os.name == "nt", reason="splits the command as a POSIX shell does")
def test_own_values_are_quizzed_step_by_step_and_the_last_command_repeats_them(own):
    (values := own / "mine.toml").write_text("w = 0.5\n")
    first = quiz_own(own, "--set", "X=3; −1", "--params", values, answers="3 -1\n1\n")
    assert (first.returncode, first.stderr) == (1, "")
    assert "2 numbers > 3 -1\n✗ The answer is [1.5, −0.5]\nThe weight is missing." in first.stdout
    assert "Score: 1 of 2.\nScaling. First wrong step: a) z = w·x\n" in first.stdout
    again = shlex.split(first.stdout.splitlines()[-2])[1:]
    assert cli(*again, input="3 -1\n1\n").stdout == first.stdout
    assert cli(*again, input="1,5 -0,5\n100 %\n").returncode == 0


def test_only_the_values_that_were_set_replace_the_drawn_ones(own):
    assert "w = 7 and x = [1, 2]" not in (shown := quiz_own(own, "--set", "w=7").stdout)
    assert "w = 7 and x = [" in shown


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("n=3", "do not take 'n'. They take: x, w."),
        ("x=[1, 2, 3]", "x needs n numbers"),
        ("w=mucho", "'mucho' is not a number"),
        ("x=[1e308, 1e308]", "does not give finite numbers"),
    ],
)
def test_other_values_are_refused(own, assignment, message):
    done = quiz_own(own, "--set", assignment)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert message in done.stderr


def test_a_class_without_problems_says_so(own):
    (own / "problems.py").unlink()
    done = quiz_own(own)
    assert (done.returncode, "Class 901 has no problems" in done.stderr) == (2, True)


def test_a_broken_file_is_one_line_in_quiz_and_fails_verify(own):
    verify = "verify", 901, "--classes", own.parent
    assert cli(*verify, "--update").returncode == 0
    (own / "problems.py").write_text("PROBLEMS = []\nnope\n")
    done, verified = quiz_own(own, run=cli), cli(*verify)
    assert (done.returncode, done.stderr.count("\n"), verified.returncode) == (1, 1, 1)
    assert "problems.py:2 is broken: NameError" in done.stderr
    assert "NameError" in verified.stdout + verified.stderr


@pytest.mark.parametrize(
    ("file", "right", "wrong", "message"),
    [
        ("problems.py", "z.sum()", "z.sum() / 0", "scaling.s does not give finite numbers"),
        ("problems.py", "z.sum()", "None", "scaling.s does not give finite numbers"),
        ("problems.py", "z.sum()", "np.random.rand()", "the answers change for one seed"),
        ("problems.py", '["x", "w"]', '["x", "v"]', "TAKES names 'v'"),
        ("problems.py", "[scaling]", "[]", "PROBLEMS = []"),
        ("text.toml", "and x = {x}", "and x = {equis}", "quotes {equis}"),
        ("text.toml", "z.no_weight", "z.other", "has no entry problems.scaling.z.no_weight"),
    ],
)
def test_each_flaw_is_found(own, file, right, wrong, message):
    (own / file).write_text((own / file).read_text("utf-8").replace(right, wrong), "utf-8")
    [flaw] = flaws(CourseClass(own))
    assert message in flaw
