"""A class's server, on loopback as it runs behind a proxy."""

from urllib.parse import urljoin

import pytest

from tests.browser.driver import serving, wait_until
from tests.homes import ENDLESS, submit
from textcnn.runs.records import State
from textcnn.runs.run import Run, is_held
from textcnn.workspace import queue
from textcnn.workspace.classroom import joining as classroom
from textcnn.workspace.classroom import sharing
from textcnn.workspace.studies import studies
from textcnn.workspace.workspace import copy_stored

pytest.importorskip("streamlit")
from websockets.exceptions import InvalidStatus

from tests.browser.student import CRASH, Student
from textcnn.ui.navigation import HOME, PAGES
from textcnn.ui.state import State as Address

FILE = "\n".join(["label,text", *(f"class{n % 2},secret words {n}" for n in range(40))]).encode()


@pytest.fixture
def joined():
    students = []

    def join(server):
        students.append(Student(server.url))
        assert students[-1].join(server.join_code).status_code == 303
        return students[-1]

    yield join
    for student in students:
        student.close()


def workspace_of(student, home):
    return classroom.workspace_of(home, student.http.cookies[classroom.join_code(home).cookie])


def test_nothing_opens_without_the_code(school):
    stranger = Student(school.url)
    assert stranger.join("AAAA-AAAA").status_code == 403
    stranger.http.cookies.set(classroom.join_code(school.home).cookie, "made-up")
    assert "Join the class" in stranger.http.get(f"{school.url}/train").text
    for path in ("/lab/plotly.min.js", "/_stcore/metrics", "/media/a.zip", "/index.html"):
        assert school.status(path) == 403
    with pytest.raises(InvalidStatus, match="403"):
        stranger.open()
    assert school.status(Host="other.invalid") == 403


def test_wrong_codes_shut_out_one_address_behind_a_proxy(school):
    guesser, other = Student(school.url), Student(school.url)
    guesser.http.headers["X-Forwarded-For"] = "127.0.0.2"
    assert [guesser.join("wrong").status_code for _ in range(11)] == [403] * 10 + [429]
    assert guesser.join(school.join_code).status_code == 429

    other.http.headers.update({"Host": "localhost", "Origin": "https://localhost"})
    cookie = other.join(school.join_code).headers["Set-Cookie"]
    assert all(flag in cookie for flag in ("HttpOnly", "Secure", "SameSite=lax"))


def test_a_copied_address_opens_nothing_of_another_student(school, joined):
    owner, other = joined(school), joined(school)
    owner.open("data")
    owner.upload("data.files.train", "secret.csv", FILE)
    owner.press("Train on this data")
    owner.press("Start training")
    address = owner.address
    for page in ("", "data", "train", "compare"):
        other.open(page, **address, compared=address["run"])
        assert b"secret" not in other.received
    owner.open("train", **address)
    assert owner.shows("secret")
    assert owner.errors == other.errors == []


def test_uploads_are_limited_in_size_and_rate(school, joined):
    student = joined(school)
    student.open("data")
    sizes = [2**20 + 1] + [2**20 - 1000] * 6
    statuses = [student.send_file("a.csv", bytes(size))[1].status_code for size in sizes]
    assert statuses == [413] + [204] * 5 + [429]


def test_a_browser_joins_by_a_link_and_keeps_its_download(school, watched_tab, joined, classifier):
    run = sharing.share_run(school.home, classifier.run)
    with watched_tab(school) as tab:
        page = tab.open("train", run=run.id)
        tab.expect(page.get_by_text("Shared with the class")).to_be_visible()
        tab.expect(page.get_by_role("button", name="Rename")).to_have_count(0)
        page.get_by_text("Take it away").click()
        with page.expect_download() as started:
            tab.press("Download as a zip")
        assert started.value.path().read_bytes().startswith(b"PK")
        address = urljoin(school.url, started.value.url)
        assert joined(school).http.get(address).status_code == 404


def test_a_study_on_a_shared_data_set_is_the_students_own(school, joined, reviews):
    dataset = sharing.share_dataset(school.home, reviews)
    student = joined(school)
    student.open("compare", study="new", dataset=dataset)
    student.press("Start the study")
    workspace = workspace_of(student, school.home)
    [study] = studies(workspace)
    wait_until(lambda: study.standing().finished)
    study.stop()
    assert workspace.owns(workspace.dataset_folder(dataset))
    assert student.errors == []


def test_a_run_deleted_in_one_tab_leaves_the_other_working(school, joined, reviews):
    student = joined(school)
    workspace = workspace_of(student, school.home)
    run = submit(workspace, reviews, "doomed", **ENDLESS)
    wait_until(lambda: run.has_model)
    tabs = {page: Student(school.url) for page in ("", "train")}
    for page, tab in tabs.items():
        tab.http = student.http
        tab.open(page, run=run.id)
    workspace.delete(run)

    tabs[""].type("lab-sentence", "really good")
    for tab in tabs.values():
        tab.watch(60, until=lambda tab=tab: tab.address["run"] == "demo-en")
        assert (tab.address["run"], tab.errors) == ("demo-en", [])
        tab.close()
    assert not run.folder.exists()


def crashes(student, **address):
    """The pages on which this address raises an exception."""
    found = []
    for page in PAGES:
        student.errors.clear()
        student.open("" if page == HOME else page, **address)
        found += [page] * (CRASH in student.errors)
    return found


def test_no_page_crashes_on_a_run_with_a_cut_file(school, joined, classifier):
    student = joined(school)
    runs = workspace_of(student, school.home).folder / "runs"
    runs.mkdir()
    source, found = classifier.run.folder, {}
    for number, path in enumerate([*source.glob("*.*"), source / "data" / "rows.parquet"]):
        run = Run(runs / f"cut{number}")
        copy_stored(source, run.folder)
        copy_stored(source / "data", run.folder / "data")
        (run.folder / path.relative_to(source)).write_bytes(path.read_bytes()[:40] + b"\n")
        found[path.name] = crashes(student, run=run.id, compared=run.id, filter=0)
    assert not any(found.values()), (found, school.log.read_text(encoding="utf-8"))


@pytest.mark.parametrize("value", ["../../shared/runs/demo-en", "99999999", "\0²", ""])
def test_no_page_crashes_on_a_strange_address(school, joined, value):
    wait_until(lambda: not queue.waiting(school.home))
    address = dict.fromkeys([*vars(Address()), "tab"], value)
    assert crashes(joined(school), **address) == [], school.log.read_text(encoding="utf-8")


def test_two_servers_share_a_home_and_training_outlasts_them(tmp_path, joined, reviews):
    (tmp_path / "second").mkdir()
    with serving(tmp_path, classroom=True) as first:
        home, code, student = first.home, first.join_code, joined(first)
        workspace = workspace_of(student, home)
        run = submit(workspace, reviews, "patient", **ENDLESS)
        with serving(tmp_path / "second", classroom=True, TEXTCNN_HOME=str(home)) as second:
            assert second.join_code == code
            wait_until(lambda: run.has_model)
            for server in (first, second):
                server.process.kill()
                server.process.wait()
    trained = len(run.events()[0])
    wait_until(lambda: len(run.events()[0]) > trained)

    with serving(tmp_path, classroom=True) as again:
        student.url = again.url
        student.open("train", run=run.id)
        student.press("Stop")
        student.watch(60, until=lambda: student.shows("Try it"))
        assert (run.status.state, student.errors) == (State.STOPPED, [])
        wait_until(lambda: not queue.waiting(home))
        assert is_held(home / queue.WORKER_LOCK)
    wait_until(lambda: not is_held(home / queue.WORKER_LOCK))
    demos = sharing.shared_workspace(home).runs()
    assert [demo.status.state for demo in demos] == [State.FINISHED] * 2
