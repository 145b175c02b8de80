"""From the names in an export to people. Nothing here runs a notebook."""

import zipfile

import pytest

from patlab._tools.grading.papers import Paper
from patlab._tools.grading.record import Record
from patlab._tools.grading.submissions import collect
from tests.tools.grading.test_grade import zipped

DATE = "2026-01-02-03-04-05"


def add(record, *files):
    """A file that ends in 2.ipynb answers the second sheet. Only `same.ipynb` has copies."""
    papers = [
        Paper(file, "graded", sheet="sheet_two" if file.endswith("2.ipynb") else "sheet_one")
        for file in files
    ]
    for paper in papers:
        paper.content = "same" if paper.file.endswith("same.ipynb") else paper.file
    return record.add(papers, ["sheet_one", "sheet_two"])


def moodle(name, number, file="x.ipynb"):
    return f"{name}_{number}_assignsubmission_file_/{file}"


def blackboard(title, *usernames, file="x.ipynb"):
    return [f"{title}_{username}_attempt_{DATE}_{file}" for username in usernames]


@pytest.mark.parametrize(
    ("file", "name", "platform", "id", "late"),
    [
        ("studenta_123_45678_05_x (1).ipynb", "studenta", "canvas", "123", False),
        ("student_a_LATE_123_456_05_x.ipynb", "student_a", "canvas", "123", True),
        ("studenta_LATE_12345_678901_hw_2026_10101_x.ipynb", "studenta", "canvas", "12345", True),
        ("studenta_LATE_7_901_x.ipynb", "studenta", "canvas", "7", True),
        ("team1_12345_678901_x.ipynb", "team1", "canvas", "12345", False),
        ("anon_Ab3dE_678901_x.ipynb", "anon_Ab3dE", "canvas", "Ab3dE", False),
        ("studenta_12345_link.html", "studenta", "canvas", "12345", False),
        (moodle("Student A-B", 17), "Student A-B", "moodle", "17", False),
        ("Student A_17_assignsubmission_file/x", "Student A", "moodle", "17", False),
        ("Student A_17_assignsubmission_file_x.ipynb", "Student A", "moodle", "17", False),
        (f"Week 1_a_b_attempt_{DATE}_x.ipynb", "a_b", "blackboard", "a_b", False),
        (f"Woche 1_ab12_Versuch_{DATE}_x.ipynb", "ab12", "blackboard", "ab12", False),
        (
            "11-22 - Student A - Jan 2, 2026 304 PM - x.ipynb",
            "Student A",
            "brightspace",
            "11",
            False,
        ),
        ("student-a/run_100_200_x.ipynb", "student-a", "", "", False),
    ],
)
def test_a_platforms_names_are_read(tmp_path, file, name, platform, id, late):
    for path in (file, f"week 1/{file}"):
        sender = add(Record(tmp_path), path)[0].sender
        assert (sender.name, sender.platform, sender.id, sender.late) == (name, platform, id, late)
        assert sender.submitted_as == file.split("/")[0]


@pytest.mark.parametrize(
    ("files", "students"),
    [
        (["a_111_901_s.ipynb", "a_222_902_s.ipynb"], "a (111), a (222)"),
        ([f"HW_1_{u}_attempt_{DATE}_x.ipynb" for u in ("a_z", "b_z")], "a_z, b_z"),
        (["Zoe\u0308/x.ipynb", "Zo\u00eb/x2.ipynb"], "Zoë, Zoë"),
        (["all/a.ipynb", "all/b.ipynb"], "a, b"),
        (["all/a/x.ipynb", "all/b/deep/y.ipynb"], "a, b"),
        (["a/x.ipynb"], "a"),
        (["a_101_55501_x.ipynb", "b_101_55502_x.ipynb"], "a, b"),
        ([f"{s}/hw_101_20260102_x.ipynb" for s in "ab"], "a, b"),
        ([f"a_101_90001_x.zip/{v}.ipynb" for v in "xyz"], "a, a, a"),
        (["a_7_901_x.ipynb", "b_8_902_x.ipynb"], "a, b"),
        ([f"c_101_2026_{s}.ipynb" for s in "ab"], "c_101_2026_a, c_101_2026_b"),
        ([f"hw_1_90{n}_x.ipynb" for n in "12"], "hw_1_901_x, hw_1_902_x"),
        ([f"c_101_90{n}_x.ipynb" for n in "123"], "c_101_901_x, c_101_902_x, c_101_903_x"),
        ([f"Home work_1_{u}_attempt_{DATE}_x.ipynb" for u in ("a_z", "b_z")], "a_z, b_z"),
        ([f"{s}/x.ipynb" for s in ("X/a", "X/b", "Y/a", "Y/c")], "a (X), b, a (Y), c"),
        (["week1/a.ipynb", "week1/b.ipynb", "May/a/2.ipynb", "May/b/2.ipynb"], "a, b, a, b"),
        ([f"{s}/{v}/x.ipynb" for s in "ab" for v in ("v1", "v2")], "a, a, b, b"),
        (["asheet_one.ipynb", "a.ipynb"], "asheet_one, a"),
        (["sheet_one/a.ipynb", "b_sheet_one (2).ipynb"], "a, b"),
        (["a.zip/folder/x.ipynb", "b.ipynb"], "a, b"),
        (["week1/a.ipynb", "week2.zip/a/2.ipynb", "late/b.ipynb"], "a, a, b"),
        (["May/a/1.ipynb", "May/b/1.ipynb", "June/a/2.ipynb", "June/b/2.ipynb"], "a, b, a, b"),
        ([f"{room}.zip/{room}{n}.ipynb" for room in "xy" for n in "abc"], "xa, xb, xc, ya, yb, yc"),
        ([f"{s}/{s}-{v}.ipynb" for s in "ab" for v in ("draft", "final")], "a, a, b, b"),
        ([f"{s}/{v}.ipynb" for s in "ab" for v in "xyz"], "a, a, a, b, b, b"),
        (["May/a_111_90001_x.ipynb", "May/b.ipynb"], "a, b"),
        (["t-submissions/t-a/patlab-course/exercises/sheet_one.ipynb"], "a"),
        ([moodle("T-1-A", 1, "same.ipynb"), moodle("T-1-B-C", 2, "same.ipynb")], "A, B-C"),
        ([moodle("A-B", 1), moodle("A-C", 2)], "A-B, A-C"),
        ([moodle("A", 1), moodle("A", 2, "2.ipynb")], "A (1), A (2)"),
        ([f"May/{moodle('A', 1)}", f"June/{moodle('A', 2, '2.ipynb')}"], "A, A"),
    ],
)
def test_an_export_is_divided_among_its_people(tmp_path, files, students):
    assert ", ".join(paper.student for paper in add(Record(tmp_path), *files)) == students


@pytest.mark.parametrize(
    ("exports", "students"),
    [
        (
            [["a_101_90001_x", "b_103_90004_x"], ["renamed_101_90002_x"], ["a_102_90003_x"]],
            "a, b, a, a (102)",
        ),
        ([["a_101_55501_x"], ["b_101_55502_x"]], "a, b"),
        ([["a_101_90001_x"], ["a.ipynb"]], "a, a"),
        ([["a_101_90001_x", "a_102_90002_x"], ["a.ipynb"]], "a (101), a (102), a (no id)"),
        ([[moodle("A", 1), moodle("B", 2)], [moodle("A", 2, "2.ipynb")]], "A, B, A"),
        ([[moodle("A", 1)], [moodle("A", 2)], [moodle("A", 9, "2.ipynb")]], "A, A (2), A (9)"),
        ([blackboard("HW_1", "a", "z"), blackboard("HW_1", "b_z")], "a, z, b_z"),
        ([blackboard("HW_1", "b_z"), blackboard("HW_1", "a", "z")], "b_z, a, z"),
        ([blackboard("HW", "b_y", "b_z"), blackboard("HW", *"ayz")], "b_y, b_z, a, y, z"),
        ([blackboard("HW_1", "a"), blackboard("HW_2", "b", "c")], "1_a, b, c"),
        ([blackboard("HW", *"abc"), blackboard("HW_2", *"ab", file="2.ipynb")], "a, b, c, a, b"),
    ],
)
def test_a_student_is_the_same_all_term_and_namesakes_stay_apart(tmp_path, exports, students):
    record = Record(tmp_path)
    for files in exports * 2:
        add(record, *files)
    assert ", ".join(paper.student for paper in record.papers) == students


@pytest.mark.parametrize("name", ["{}", "Copy of {}", "{}-Copy1", "{}_final", "hw1", "solution"])
def test_files_that_name_nobody_are_never_one_student(tmp_path, name):
    record = Record(tmp_path)
    file = f"{name.format('sheet_one')}.ipynb"
    for content in "ab":
        record.add([Paper(file, "graded", sheet="sheet_one", content=content)])
    assert len({paper.student for paper in record.papers}) == 2


def test_only_what_students_handed_in_is_collected(tmp_path):
    attempt, brightspace = f"T_a_attempt_{DATE}", "1-2 - B - Jan 2, 2026 304 PM - x.ipynb"
    week = {f"{attempt}.txt": "", f"{attempt}_x.zip": zipped({"x.ipynb": "{}", "data.csv": ""})}
    week |= {f"T_b_attempt_{DATE}.txt": "", brightspace: "", "index.html": ""}
    sheets = ["c/exercises/s.ipynb", "c/patlab-course/exercises/s.ipynb"]
    course = ["c/notebooks/s.ipynb", "c/patlab/cli.py", "c/patlab-course/notebooks/s.ipynb"]
    for name, content in (dict.fromkeys(sheets + course, b"") | {"May.zip": zipped(week)}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    found = {each.file: each.read() for each in collect(tmp_path)}
    assert found == dict.fromkeys(sheets, b"") | {
        f"May.zip/{attempt}_x.zip/x.ipynb": b"{}",
        f"May.zip/T_b_attempt_{DATE}.txt": b"",  # all that this student sent
        f"May.zip/{brightspace}": b"",
    }
    assert [each.file for each in collect(tmp_path / "c")] == sheets


def test_the_encoding_of_a_zips_names_can_be_given(tmp_path):
    path = tmp_path / "all.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("S?ren.ipynb", "")
        archive.writestr("Zoë.ipynb", "")  # marked as UTF-8
    path.write_bytes(path.read_bytes().replace(b"S?ren", "Søren".encode("cp850")))
    assert [each.file for each in collect(path, "cp850")] == ["Søren.ipynb", "Zoë.ipynb"]
