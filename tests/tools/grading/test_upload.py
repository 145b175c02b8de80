"""Rosters in the forms that the platforms' manuals describe. None came from a real platform."""

import zipfile

import pytest

from patlab._core.errors import UserError
from patlab._tools.grading.papers import Essay, Paper
from patlab._tools.grading.record import Record
from patlab._tools.grading.roster import Roster
from patlab._tools.grading.students import Sender
from patlab._tools.grading.upload import Upload, fill
from patlab._tools.ledger import Ledger
from tests.tools.grading.test_written_marks import enter
from tests.tools.sheets import answered, patlab, save

# @ stands where the mark of student é goes. Student b handed nothing in.
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz 1 (78),Quiz 10 (79),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,10.00,5.00,(read only)
"É, Student",101,007,student-e,"Two
lines",@,4.50,90
"B, ""Student"" Two",102,008,student-b,=1+1,,EX,
"""
MOODLE = """Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)"
"Participant 101","Student É",Submitted,@,10.00,-
"Participant 102","Student B","No submission",,10.00,-"""
MOODLE_GERMAN = """ID,"Vollständiger Name",Status,Bewertung,Bestwertung,"Feedback als Kommentar"
Teilnehmer/in101,"Student É",Abgegeben,@,"10,00",
Teilnehmer/in102,"Student B",Keine,,"10,00",
"""
BLACKBOARD = """"Nom"\t"Prénom"\t"Identifiant"\t"Quiz 1 [Total des points : 10 Score] |664617"
"É"\t"Student"\t"101"\t"@"
"B"\t"Student"\t"student_b"\t""
"""
BRIGHTSPACE = """OrgDefinedId,Last Name,First Name,Quiz 1 Points Grade <Numeric MaxPoints:10>,End
#5,É,Student,@,#
#101,B,Student,,#

"""


def paper(name="Student É", id="101", points=7.5, platform="canvas", **fields):
    fields = {"sheet": "s", "student": f"{name} {id}", "status": "graded"} | fields
    sent = {"canvas": f"{name}_LATE_{id}_900_a_1.ipynb"}.get(platform)
    sent = sent or f"{name}_{id}_assignsubmission_file"
    essays = [Essay("why", 10, f"Words of {id} on {fields['sheet']}.", points)]
    return Paper(sent, essays=essays, sender=Sender(name, platform, id, False, sent), **fields)


def roster(tmp_path, text, column="Quiz 1"):
    (tmp_path / "roster.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return Roster(tmp_path / "roster.csv", column)


@pytest.mark.parametrize(
    ("bom", "encoding", "end"),
    [
        ("", "utf-8", "\n"),
        ("\ufeff", "utf-8", "\r\n"),
        ("", "cp1252", "\r"),
        ("\ufeff", "utf-16-le", "\r\n"),
        ("\ufeff", "utf-16-be", "\n"),
    ],
)
@pytest.mark.parametrize(
    ("platform", "text", "column", "mark"),
    [
        ("canvas", CANVAS, "quiz 1", "7.5"),
        ("canvas", CANVAS.replace(",", ";").replace(".", ","), "Quiz 1 (78)", "7,5"),
        ("moodle", MOODLE, "Grade", "7.5"),
        ("moodle", MOODLE_GERMAN, "Bewertung", '"7,5"'),
        ("blackboard", BLACKBOARD, "Quiz 1", "7.5"),
        ("brightspace", BRIGHTSPACE, "Quiz 1", "7.5"),
    ],
    ids=["canvas", "semicolons", "moodle", "german", "blackboard", "brightspace"],
)
def test_only_the_mark_changes(tmp_path, platform, text, column, mark, bom, encoding, end):
    def holding(cell):
        return (bom + text.replace("@", cell).replace("\n", end)).encode(encoding)

    found = roster(tmp_path, holding(""), column)
    content, lines = fill(found, [paper(platform=platform)], "s")
    assert content == holding(mark) and found.maximum == 10
    assert "1 of 2" in lines[0] and lines[1].startswith("Missing") and len(lines) == 3


def test_whoever_gets_no_mark_is_listed_and_keeps_their_cell(tmp_path):
    head = "Student,ID,Section,Quiz 1 (78)\nPoints Possible,,,8\n"
    names = ["same", "other", "zero", "waiting", "broken", "absent", "Twin A", "Twin A", "By Mail"]
    table = head + "".join(f"{name},{i},x,3.00\n" for i, name in enumerate(names, 1))
    papers = [
        paper("same", "1", 3),
        paper("other", "2", 1, counts=False),
        paper("other", "2", 9),
        paper("zero", "3", 0),
        paper("waiting", "4", None),
        paper("broken", "5", status="unreadable", sheet=""),
        paper("absent", "6", sheet="another"),
        paper("twin a", "", platform=""),
        paper("mail, by", "", 5, platform=""),
        paper("absent", "99"),  # a namesake with another id
    ]
    papers[0].essays[0].max_points = 4
    content, lines = fill(roster(tmp_path, table), papers, "s")
    cells = [line.rpartition(",")[2] for line in content.decode().splitlines()[2:]]
    assert cells == ["3.00", "9", "0", *["3.00"] * 5, "5"]
    assert "out of 8, but the sheet is out of 10" in lines[1]
    assert [line.partition(":")[0].split(" (")[0].split(",")[0] for line in lines[2:]] == [
        *["Unmatched", "  absent 99", "Ambiguous", "  Twin A", "  Twin A"],
        *["Unmarked", "  waiting", "  broken", "Missing", "  absent"],
        *["Matched by name", "  By Mail", "Replaced", "  other", "  zero", "  By Mail"],
        *["Above the column's maximum", "  other", "Out of fewer points", "  same"],
    ]


def test_two_students_never_compete_for_one_row(tmp_path):
    table = BRIGHTSPACE.replace("@", "")
    papers = [paper(id=id, platform="brightspace") for id in "12"]
    content, lines = fill(roster(tmp_path, table), papers, "s")
    assert content.decode() == table and lines[1].startswith("Ambiguous")
    papers[1].student = "101"  # as a row of choices.csv would
    assert fill(roster(tmp_path, table), papers, "s")[0].decode().count(",7.5,") == 2


@pytest.mark.parametrize("table", [BLACKBOARD, BRIGHTSPACE], ids=["blackboard", "brightspace"])
def test_half_a_name_is_no_match(tmp_path, table):
    content, lines = fill(roster(tmp_path, table), [paper("É", "", platform="")], "s")
    assert content.decode() == table and lines[1].startswith("Unmatched")


def test_blackboard_usernames_that_all_begin_alike_find_their_rows(tmp_path):
    papers = [paper(points=n, student="") for n in (1, 2)]
    for each, letter in zip(papers, "ab"):
        each.file = f"HW_student_{letter}_attempt_2026-01-02-03-04-05_x.ipynb"
    table = BLACKBOARD.replace("@", "").replace("101", "student_a")
    content, _ = fill(roster(tmp_path, table), Record(tmp_path).add(papers), "s")
    assert [line[-3:] for line in content.decode().splitlines()[1:]] == ['"1"', '"2"']


def test_the_worksheet_of_another_moodle_assignment_gets_no_mark(tmp_path):
    papers = [paper(platform="moodle", sheet="t"), paper(id="7", platform="moodle")]
    papers[0].student = papers[1].student = "Student É"
    content, lines = fill(roster(tmp_path, MOODLE, "Grade"), papers, "s")
    assert content.decode() == MOODLE and lines[1].startswith("Unmatched")


@pytest.mark.parametrize(
    ("text", "column", "cause"),
    [
        (CANVAS, "Quiz", r"No column .* 'Quiz 1 \(78\)', 'Quiz 10 \(79\)'\.$"),
        (CANVAS, "ID", "No column"),
        (CANVAS, "Current Score", "No column"),
        (CANVAS, None, "--column"),
        (CANVAS.replace("Quiz 10", "Quiz 1"), "Quiz 1", "Several"),
        (CANVAS[:-30], "Quiz 1", "quotation mark"),
        (MOODLE, "Maximum Grade", "No column"),
        (MOODLE.partition("\n")[0], "Grade", "no student"),
        ("Username,Quiz 1 Points Grade,End\n#a,,#", "Quiz 1", "names"),
        ("name,mark\na,1", "mark", "not a gradebook"),
        ("", "mark", "no student"),
        (b"PK\x03\x04\0\0", "mark", "as CSV"),
    ],
)
def test_a_bad_roster_or_column_is_refused(tmp_path, text, column, cause):
    with pytest.raises(UserError, match=cause):
        roster(tmp_path, text, column)


def test_the_zip_holds_one_sheet_under_the_names_that_the_platforms_read(tmp_path):
    papers = [paper("a"), paper("a", sheet="t"), paper("Student É", "7", platform="moodle")]
    papers += [paper("c", "8", platform="blackboard"), paper("d", "9", sheet="t")]
    with pytest.raises(UserError, match="--sheet. The sheets are: s, t"):
        Upload(roster(tmp_path, CANVAS).path, "Quiz 1", None).check_sheet(papers, [])
    list(Upload(None, None, "s").write(papers, Ledger(tmp_path)))
    with zipfile.ZipFile(tmp_path / "feedback.zip") as archive:
        canvas, moodle = archive.namelist()
        page = archive.read(canvas).decode()
    assert canvas == "a_LATE_101_900_feedback.html"
    assert moodle == "Student É_7_assignsubmission_file_/feedback.html"
    assert "Words of 101 on s." in page and "on t." not in page


def test_from_an_export_to_the_upload(course):
    save(answered(why="Because."), course / "inbox/estudent_101_90000_times.ipynb")
    (course / "roster.csv").write_text(CANVAS.replace("@", ""), encoding="utf-8", newline="")
    command = ["grade", "inbox", "--out", "out", "--reuse", "--roster", "roster.csv", "--column"]
    for slip in (["Quiz 2"], ["Quiz 1", "--sheet", "tmies"]):
        assert patlab(*command, *slip).exit_code == 1 and not (course / "out").exists()
    assert "Unmarked" in patlab(*command, "Quiz 1").output
    enter(course / "out/written.csv", mark="2.5")
    assert "out of 10, but the sheet is out of 6" in patlab(*command, "Quiz 1").output
    patlab(*command[:5])
    assert (course / "out/upload.csv").read_bytes().decode() == CANVAS.replace("@", "5.5")
    assert zipfile.ZipFile(course / "out/feedback.zip").testzip() is None
