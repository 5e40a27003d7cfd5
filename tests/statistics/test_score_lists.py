"""Kaldi's, VoxCeleb's and NIST's files give the figures of the same trials in a plain table."""

import numpy as np
import pandas as pd
import pytest

from validation.errors import InputError
from validation.evaluate import evaluate
from validation.files.trial_table import read_trials

RANDOM = np.random.default_rng(0)
TRIALS = [
    {"e": e, "t": t, "one": int(e == t), "word": "target" if e == t else "nontarget"}
    | {"score": round(RANDOM.normal(3 * (e == t) - 1), 3)}
    for e in range(1, 13)
    for t in range(1, 13)
]


@pytest.fixture
def write(tmp_path):
    def lines(name, form, trials=TRIALS):
        *header, row = form.split("\n")
        text = "\n".join([*header, *(row.format(**trial) for trial in trials), ""])
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return lines


@pytest.mark.parametrize(
    ("scores", "key", "column"),
    [
        ("s{e} s{t}-u1 {score}", "s{e} s{t}-u1 {word}", "score"),
        ("{e} {t} {score}", "{e} {t} {word}", "score"),
        ("\n# run 5\n s{e}  s{t}\t{score} ", "s{e}\ts{t}\t{one}", "score"),
        ("{score} {word}", None, "score"),
        ("Run 5 of the new system,,\n\n{score},{word},", None, "score"),
        ("Results of run 5, in May\ns{e} s{t} {score}", "Key\ns{e} s{t} {word}", "score"),
        ("{score},{one}", None, "score"),
        ("s{e} s{t} {score} {word}", None, "score"),
        ("s{e} s{t} {one} {score}", "s{e} s{t} {word}", "score"),
        ("{score} id{e}/v/1.wav id{t}/w/2.wav", "{one} id{e}/v/1.wav id{t}/w/2.wav", "score"),
        ("call {e}.wav\tcall {t}.wav\t{score}", "call {e}.wav;call {t}.wav;{word}", "score"),
        ("enroll test score\ns{e} s{t} {score}", "enroll,test,label\ns{e},s{t},{one}", "score"),
        (
            "score,questioned,known\n{score},q{t},k{e}",
            "known,questioned,same_speaker\nk{e},q{t},{one}",
            "score",
        ),
        ("{e},x{t},A,{score}", "{e},x{t},a,{word},N,Y", "score"),
        (
            "modelid\tsegmentid\tside\tLLR\n{e}_sre18\tx{t}.sph\ta\t{score}",
            "modelid\tsegmentid\tside\ttargettype\tnum_enroll_segs\tgender\n{e}_sre18\tx{t}.sph\ta\t{word}\t1\tmale",
            "ln_lr",
        ),
        (
            "modelid segment side llr\n{e} x{t} a {score}",
            "modelid segment side targettype\n{e} x{t} a {word}",
            "ln_lr",
        ),
        (
            "modelid\tsegmentid\tLLR\n{e}\tx{t}\t{score}",
            "modelid\tsegmentid\ttargettype\n{e}\tx{t}\t{word}",
            "ln_lr",
        ),
    ],
)
def test_published_formats(write, scores, key, column):
    shuffled = [*TRIALS[::-1], TRIALS[0]]
    trials, judged = read_trials(write("scores", scores), key=key and write("key", key, shuffled))
    assert judged == column
    values = trials["score"] if column == "score" else trials["log10_lr"] * np.log(10)
    assert values.tolist() == pytest.approx([trial["score"] for trial in TRIALS])
    assert trials["same_speaker"].tolist() == [bool(trial["one"]) for trial in TRIALS]


def test_the_two_sides_of_a_call_are_two_trials(tmp_path):
    (tmp_path / "scores").write_text("1,x,a,2.5\n1,x,b,-2.5\n", encoding="utf-8")
    (tmp_path / "key").write_text("1,x,b,nontarget\n1,x,a,target\n", encoding="utf-8")
    assert read_trials(tmp_path / "scores", key=tmp_path / "key")[0]["same_speaker"].tolist() == [True, False]


@pytest.mark.parametrize(
    ("form", "trials", "message"),
    [
        ("s{e} u{t} {word}", TRIALS[1:], "scores, line 1: the trial 's1 u1' is not in the key"),
        ("u{t} s{e} {word}", TRIALS, r"line 1 \(and 143 more\): the trial 's1 u1' is not in the key"),
        (
            "s{e} u{t} {word}",
            [*TRIALS, TRIALS[0] | {"e": 99}],
            "key, line 145: the trial 's99 u1' has no score",
        ),
        ("s{e} u{t} {word}", [*TRIALS, TRIALS[0] | {"word": "imp"}], "opposite answer"),
        ("s{e} u{t}", TRIALS, "no column says which"),
        ("{one}", TRIALS, "does not name the two sides"),
    ],
)
def test_a_key_that_does_not_fit_is_refused(write, form, trials, message):
    with pytest.raises(InputError, match=message):
        read_trials(write("scores", "s{e} u{t} {score}"), key=write("key", form, trials))


def test_speakers_and_the_kind_of_value_can_be_stated(write):
    scores, key = write("scores", "{score} id{e}/a id{t}/b"), write("key", "{one} id{e}/a id{t}/b")
    plain = pd.DataFrame(TRIALS).rename(columns={"t": "questioned_speaker", "e": "known_speaker"})
    found = evaluate(scores, key=key, values="ln_lr", speaker_before="/")
    assert found.result()["cllr"] == evaluate(plain.rename(columns={"score": "ln_lr"})).result()["cllr"]
    assert found.trials["questioned_speaker"].tolist() == [f"id{trial['t']}" for trial in TRIALS]
    with pytest.raises(InputError, match="contradicts"):
        evaluate(scores, key=key, speaker_before="d")


def test_the_command_records_the_key_and_its_results_are_read_back(write, cli, tmp_path):
    scores, key = write("scores", "=s{e} -u{t} {score}"), write("key", "=s{e} -u{t} {word}")
    assert cli("evaluate", scores, "--key", key, "--out", tmp_path / "out").status == 0
    assert cli("verify", tmp_path / "out").status == 0
    assert pd.read_csv(tmp_path / "out/trials.csv")["known"][0] == "'=s1"
    first, again = evaluate(scores, key=key), evaluate(tmp_path / "out/trials.csv")
    assert again.result()["cllr"] == first.result()["cllr"]
    assert again.trials["questioned"].tolist() == first.trials["questioned"].tolist()
    write("key", "=s{e} -u{t} {one}")
    assert cli("verify", tmp_path / "out").status == 1
