import json
from dataclasses import replace

import pytest

from tests.planted import SMALL, word_order
from textcnn import paths
from textcnn.analysis.comparison import compare
from textcnn.analysis.differences import Verdict
from textcnn.config import configure
from textcnn.messages import UserError
from textcnn.runs.records import State
from textcnn.workspace import queue
from textcnn.workspace.classroom.limits import Limits
from textcnn.workspace.studies import Slot, Study, find_study, studies
from textcnn.workspace.studies.timing import BUDGET_SECONDS, Timing, seconds_left, timing
from textcnn.workspace.studies_design import plan_study
from textcnn.workspace.workspace import Workspace

DATASET = word_order()


@pytest.fixture
def workspace(tmp_path, monkeypatch):
    """Without a worker, so that what is queued stays queued."""
    monkeypatch.setattr(queue, "ensure_worker", lambda home: None)
    workspace = Workspace(tmp_path, tmp_path)
    workspace.add_dataset(DATASET)
    return workspace


def study_of(workspace, vary, epochs=1, **options):
    plan = plan_study(DATASET, vary, settings=SMALL | {"epochs": epochs}, **options)
    return Study.create(workspace, plan)


def stored_study(workspace, version):
    stored = (paths.ROOT / f"tests/fixtures/format-{version}/study.json").read_bytes()
    with paths.replacing(workspace.folder / "studies" / "0123456789.json") as temporary:
        temporary.write_bytes(stored)
    [study] = studies(workspace)
    return study


@pytest.mark.parametrize("version", [1, 2])
def test_a_study_of_an_earlier_format_resumes_with_the_settings_that_it_had(workspace, version):
    study = stored_study(workspace, version)
    study.train()
    assert study.standing().state is State.FINISHED
    configs = [study.run(slot).info.config for slot in study.slots]
    had = [(each.dropout, each.fine_tuning, each.hide_private) for each in configs]
    assert had == [(0, 1, False), (0.5, 1, False)]


def test_asking_again_finds_a_study_that_was_stored_before_settings_were_added(workspace):
    stored = stored_study(workspace, 2)
    assert study_of(workspace, {"dropout": "0, 0.5"}, preset="britz2015", seeds=1) == stored
    assert study_of(workspace, {"dropout": "0, 0.4"}, preset="britz2015", seeds=1) != stored


def test_a_planted_effect_is_found_and_two_seeds_of_one_setting_do_not_differ(workspace):
    study = study_of(workspace, {"widths": "2, 1", "seed": "0, 10"}, epochs=5, seeds=1)
    study.train()
    results = compare(list(study.contenders().values())).results
    verdicts = [each.difference.verdict for each in results[1:4]]
    assert verdicts == [Verdict.UNCLEAR, Verdict.WORSE, Verdict.WORSE]
    assert results[0].scores["accuracy"].value == study.run(Slot(0, 0, 0)).status.dev.accuracy


def test_with_folds_every_text_is_held_out_once_and_the_score_is_theirs(workspace):
    study = study_of(workspace, {}, seeds=2, folds=3)
    study.train()
    comparison = compare(list(study.contenders().values()))
    assert sorted(comparison.rows.texts) == sorted(DATASET.texts)
    tests = [study.run(slot).status.test for slot in study.slots]
    right = sum(each.accuracy * each.rows for each in tests)
    assert comparison.results[0].scores["accuracy"].value == pytest.approx(right / 1200)
    assert [study.run(slot).info.config.seed for slot in study.slots] == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize("keep", [False, True])
def test_curves_and_size_are_kept_and_weights_only_on_request(workspace, keep):
    study = study_of(workspace, {"widths": "2"}, seeds=1, keep_weights=keep)
    study.train()
    [contender] = study.contenders().values()
    assert study.run(Slot(0, 0, 0)).has_model is keep
    assert len(contender.curves[0]) == 1
    # 42 words and padding, 8 filters of width 2 with biases, and 2 classes.
    assert contender.mean("weights") >= 43 * 16 + 8 * (2 * 16 + 1) + 2 * (8 + 1)


@pytest.mark.parametrize("state", [State.STOPPED, State.RUNNING, State.QUEUED, State.FAILED])
def test_a_run_cut_short_is_no_result_and_is_the_only_one_trained_again(workspace, state):
    study = study_of(workspace, {}, seeds=2, folds=2)
    study.train()
    cut = study.run(Slot(1, 0, 1))
    cut.write_status(replace(cut.status, state=state))

    reopened = find_study(workspace, study.id)
    assert not reopened.standing().active
    assert len(reopened.contenders()[0].runs) == 1
    trained = []
    reopened.train(lambda slot, status: trained.append(slot))
    assert trained == [Slot(1, 0, 1)]
    assert reopened.standing().state is State.FINISHED


def test_starting_twice_stopping_resuming_and_deleting(workspace):
    study = study_of(workspace, {"dropout": "0, 0.5"}, seeds=2).start()
    assert study_of(workspace, {"dropout": [0, 0.5]}, seeds=2).start() == study
    assert queue.waiting(workspace.home) == list(map(study.run, study.slots))
    assert workspace.runs() == []
    with pytest.raises(UserError, match="uses this data set"):
        workspace.delete_dataset(DATASET.fingerprint)

    single = workspace.submit(DATASET.fingerprint, configure())
    assert queue.position(workspace.home, single) == 1
    study.stop()
    assert queue.waiting(workspace.home) == [single]
    assert study.standing().state is State.STOPPED
    assert len(queue.waiting(study.start().workspace.home)) == 5
    study.delete()
    assert (studies(workspace), workspace.runs(of_studies=True)) == ([], [single])


def test_a_students_study_on_shared_data_is_queued_whole_or_not_at_all(workspace):
    home = workspace.home
    student = Workspace(home / paths.WORKSPACES / "student", home)
    student.shared.add_dataset(DATASET)
    with pytest.raises(UserError, match="runs waiting"):
        study_of(student, {}, seeds=Limits().waiting_runs + 1).start()
    assert queue.waiting(home) == []
    assert study_of(student, {}, seeds=1).start().run(Slot(0, 0, 0)).has_dataset


def test_a_setting_that_blows_up_costs_the_others_nothing(workspace):
    wild = {"dim": 16, "filters": 8, "epochs": 2, "l2": 0, "device": "cpu"}
    plan = plan_study(DATASET, {"learning_rate": "1000, 0.1"}, preset="sgd", settings=wild, seeds=2)
    study = Study.create(workspace, plan)
    study.train()
    assert list(study.contenders()) == [1]
    assert "Lower the learning rate" in str(study.standing().failures[0])


def test_a_damaged_or_newer_record_says_so_and_can_be_deleted(workspace):
    study = study_of(workspace, {}).start()
    path = workspace.folder / "studies" / f"{study.id}.json"
    for content, cause in (("{", "damaged"), (json.dumps({"format": 99}), "newer")):
        path.write_text(content, encoding="utf-8")
        with pytest.raises(UserError, match=cause):
            find_study(workspace, study.id).standing()
    find_study(workspace, study.id).delete()
    assert workspace.runs(of_studies=True) == []
    assert find_study(workspace, "../studies") is None


def test_measured_runs_correct_the_expected_time(workspace):
    study = study_of(workspace, {}, seeds=4)
    study.train()
    for run in map(study.run, study.slots):
        run.write_status(replace(run.status, seconds=50))
    workspace.delete(study.run(Slot(3, 0, 0)))
    assert timing(workspace, DATASET.fingerprint, corrected=False).of_plan(study.plan) < 10
    assert timing(workspace, DATASET.fingerprint).of_plan(study.plan) == pytest.approx(200)
    assert seconds_left(study, study.standing(), 4) == pytest.approx(50)
    unstarted = study_of(workspace, {}, seeds=2)
    assert seconds_left(unstarted, unstarted.standing(), 1) == pytest.approx(100)
    assert seconds_left(unstarted, unstarted.standing(), 4) == pytest.approx(50)


def test_no_time_is_promised_before_a_run_was_timed(workspace):
    study = study_of(workspace, {}, seeds=2)
    assert seconds_left(study, study.standing(), 1) is None


@pytest.mark.parametrize(("mode", "times"), [("rand", 2), ("non-static", 2), ("static", 1)])
def test_the_adversarial_push_doubles_the_expected_time_unless_the_vectors_are_frozen(mode, times):
    expected = Timing(10_000_000, training_share=0.8).of_run
    plain, pushed = (configure(mode=mode, vectors="a.vec", adversarial=each) for each in (0, 0.15))
    assert expected(pushed) == pytest.approx(times * expected(plain), rel=0.01)


@pytest.mark.parametrize("tokens", [150_000, 400_000, 2_500_000])
def test_the_defaults_take_about_three_minutes(tokens):
    times = Timing(tokens, training_share=0.8)
    cap = times.epochs_in_budget(plan_study(DATASET, ready="switches"))
    plan = plan_study(DATASET, ready="switches", settings={"epochs": cap})
    seconds = times.of_plan(plan.repeated(times.seeds_in_budget(plan)))
    assert BUDGET_SECONDS / 1.5 < seconds < BUDGET_SECONDS * 1.5
