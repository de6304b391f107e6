import lockstep


def ignores_the_threshold(job):
    return lockstep.plan(job, min_batch_size=0, drop_last=False).intervals


def test_a_sound_function_keeps_every_promise():
    result = lockstep.fuzz(lockstep.plan, cases=200)
    assert (result.verdict, result.cases) == ("safe", 200)


def test_a_broken_promise_is_shrunk_and_replays():
    (failure,) = lockstep.fuzz(subject=ignores_the_threshold, cases=200).failures
    assert (failure.id, sum(failure.scenario.rows)) == ("min-batch", 1)
    assert eval(failure.replay).failures[0].id == "min-batch"
    assert lockstep.fuzz(ignores_the_threshold, cases=200, allow="min-batch")


def test_a_function_that_raises_or_answers_nonsense():
    for subject, words in [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: None, "no sense")]:
        (failure,) = lockstep.fuzz(subject, cases=10).failures
        assert failure.id == "subject-error"
        assert words in failure.message


def test_find():
    (failure,) = lockstep.fuzz(find="small-batch", strategy="torch-sampler", cases=500).failures
    assert "small-batch" in [found.id for found in lockstep.check(failure.scenario).findings]
