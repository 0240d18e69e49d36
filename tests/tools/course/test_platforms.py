"""A made-up class, from Canvas's or Moodle's download to the file that the platform imports."""

import csv
import io
import shutil
import zipfile

import nbformat
import pandas as pd
import pytest

from nlpca_tools.course.downloads import Submission
from nlpca_tools.course.upload import Gradebook

CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Sums (71),Current Score
,,,,,,Manual Posting,
    Points Possible,,,,,5.00,20.00,(read only)
"Lee, Sam",11,s1,a,A,4.00,,80
"Lee, Sam",12,s2,b,A,3.00,,60
"Müller, Zoë",13,s3,c,A,,,0
"Ng, Al",14,s4,d,A,,,0
"Roy, Bo",15,s5,e,A,,,0
"Sy, Cy",16,s6,f,A,,7.00,0
"""
MOODLE = "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Last modified (grade)\n"
NAMES = ["Sam Lee", "Sam Lee", "Zoë Müller", "Al Ng", "Bo Roy", "Cy Sy"]
WRONG = {"square": "def square(x): return 9"}


def canvas_name(student, file, upload=900):
    name = "".join(reversed(NAMES[student].lower().split()))
    return f"{name}{'_LATE' * (student == 1)}_{11 + student}_{upload}_{file}"


def moodle_name(student, file, first=501):
    return f"{NAMES[student]}_{first + student}_assignsubmission_file/{file}"


def worksheet(path, first=501):
    rows = (
        f"Participant {first + at},{name},s{at}@example.org,Submitted,,20.00,-\n"
        for at, name in enumerate(NAMES)
    )
    path.write_text(MOODLE + "".join(rows), encoding="utf-8-sig")
    return path


def download(course, files, zipped=True):
    """Lay the files out as the platform does, and make that the class's submissions."""
    folder = course.out.with_name("download")
    shutil.rmtree(folder, ignore_errors=True)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    course.submissions = folder.with_suffix(".zip") if zipped else folder
    shutil.make_archive(folder, "zip", folder)


def made_up_class(small, name):
    def odd(cells, _):
        cells[-1] = nbformat.v4.new_raw_cell("An essay in a cell of my own.")
        for number, cell in enumerate(cells):
            cell.update(metadata={}, id=f"new-{number}")

    packed = small.out.with_name("mine.zip")
    with zipfile.ZipFile(packed, "w") as archive:
        archive.write(small.hand_in("x", "sums"), "homework/sums.ipynb")
    return {
        name(0, "sums.ipynb"): small.hand_in("x", "sums").read_bytes(),
        name(1, "sums-1.ipynb"): small.hand_in("x", "sums", answers=WRONG).read_bytes(),
        name(2, "2_my_work (final).ipynb.txt"): small.hand_in("x", "sums", edit=odd).read_bytes(),
        name(3, "work.zip"): packed.read_bytes(),
        name(4, "sums.ipynb"): b'{"cells": [',
    }


def column(path, heading):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[heading] for row in csv.DictReader(file)]


@pytest.mark.parametrize("platform", ["Canvas", "Moodle"])
def test_a_class_goes_from_the_download_to_an_importable_file(small, in_process, tmp_path, platform):
    exported, name, heading = tmp_path / "exported.csv", moodle_name, "Grade"
    worksheet(exported)
    if platform == "Canvas":
        exported.write_text(CANVAS, encoding="utf-8")
        name, heading = canvas_name, "Sums (71)"
    files = made_up_class(small, name)
    resubmitted = files[name(0, "sums.ipynb")]
    download(small, files | {name(0, "sums.ipynb"): files[name(1, "sums-1.ipynb")]})
    assert sorted(small.grade(gradebooks=[exported]).auto_score) == [0, 3, 3, 5, 5]
    assert "An essay in a cell of my own." in small.marking("sums")
    assert column(small.out / "upload/exported.csv", heading) == column(exported, heading)  # none is final

    small.mark(4)
    download(small, files | {name(0, "sums.ipynb"): resubmitted}, zipped=False)
    grades = small.grade(gradebooks=[exported])
    assert grades.status.str.contains("late").sum() == (platform == "Canvas")
    untouched = column(exported, heading)[-1]
    assert column(small.out / "upload/exported.csv", heading)[-6:] == ["18", "14", "18", "18", "", untouched]
    others = [
        pd.read_csv(path, dtype=str).drop(columns=heading)
        for path in (exported, small.out / "upload/exported.csv")
    ]
    assert others[0].equals(others[1])


def second_assignment(small):
    text = (small.source / "sums.ipynb").read_text()
    for old, new in [("double", "twice"), ("square", "power"), ("why", "how"), ("Why", "How")]:
        text = text.replace(old, new)
    (small.source / "more.ipynb").write_text(text)
    return type(small)(small.out.parent, small.source)


def test_moodle_students_keep_one_identity_and_namesakes_stay_apart(small, no_kernel, tmp_path):
    course = second_assignment(small)
    copies = {name: course.hand_in("x", name).read_bytes() for name in ("sums", "more")}
    for name, first, students in [("sums", 501, [0, 1, 2]), ("more", 801, [1, 2])]:
        download(course, {moodle_name(at, f"{name}.ipynb", first): copies[name] for at in students})
        grades = course.grade(gradebooks=[worksheet(tmp_path / f"{name}.csv", first)])
    handed_in = grades[grades.status == "ok"].groupby("student").size()
    assert handed_in.to_dict() == {"Sam Lee_501": 1, "Sam Lee_502": 2, "Zoë Müller": 2}


def test_a_namesake_in_a_later_download_does_not_take_the_first_ones_place(small, no_kernel):
    copy = small.hand_in("x", "sums").read_bytes()
    for student in (0, 1):
        download(small, {moodle_name(student, "sums.ipynb").replace("file/", "file_"): copy})
        grades = small.grade()
    assert grades.index.tolist() == ["Sam Lee", "Sam Lee_502"]


def test_a_canvas_student_keeps_their_identity_and_their_latest_upload_counts(small, no_kernel):
    first, second = (
        small.hand_in("x", "sums", answers={"why": text}).read_bytes() for text in ("First.", "Second.")
    )
    download(small, {canvas_name(0, "sums.ipynb"): first})
    small.grade()
    download(small, {f"a/{canvas_name(0, 'sums.ipynb')}": first, "b/newname_11_901_sums-1.ipynb": second})
    assert small.grade().index.tolist() == ["leesam_11"]
    assert pd.read_csv(small.out / "marks.csv").answer.tolist() == ["Second."]
    assert "First." in small.marking("sums")


def test_a_wrong_upload_is_named_and_downloads_unpacked_together_are_told_apart(small, no_kernel):
    course = second_assignment(small)
    sums, more = (course.hand_in("x", name).read_bytes() for name in ("sums", "more"))
    files = {canvas_name(at, "a.ipynb"): sums for at in (0, 2, 3)}
    download(course, files | {canvas_name(4, "a.ipynb"): more})
    assert course.grade().status["roybo_15"].startswith("wrong notebook")
    download(course, files | {canvas_name(at, "more.ipynb", 950): more for at in (0, 2)})
    assert course.grade().loc["leesam_11"].assignment.tolist() == ["more", "sums"]


def test_an_ordinary_file_name_is_not_taken_for_canvas(small, no_kernel):
    path = small.hand_in("ann", "sums")
    path.rename(path.with_name("sums_2027_01_final.ipynb"))
    assert small.grade().index.tolist() == ["ann"]


def test_a_gradebook_that_does_not_fit_is_refused_before_grading(small, no_kernel, tmp_path):
    download(small, {canvas_name(0, "sums.ipynb"): small.hand_in("x", "sums").read_bytes()})
    exported = tmp_path / "exported.csv"
    with pytest.raises(ValueError, match="lists none of these students"):
        small.grade(gradebooks=[worksheet(exported)])
    exported.write_text(CANVAS.replace("Sums", "HW"), encoding="utf-8")
    with pytest.raises(ValueError, match=r"--column .* 'Quiz .70.', 'HW .71.'"):
        small.grade(gradebooks=[exported])
    assert not no_kernel.called
    small.grade()
    small.mark(5)
    small.grade(gradebooks=[exported], column="hw")
    assert column(small.out / "upload/exported.csv", "HW (71)")[2] == "10"


def version(course, text, name="sums"):
    return course.hand_in("x", name, answers={"why": text}).read_bytes()


def answers(course):
    return pd.read_csv(course.out / "marks.csv").answer.tolist()


@pytest.mark.parametrize("name", [canvas_name, moodle_name])
def test_grading_the_first_download_again_does_not_undo_a_resubmission(small, no_kernel, name):
    for text in ("First.", "Second.", "First."):
        download(small, {name(0, "sums.ipynb"): version(small, text)})
        small.grade()
    assert answers(small) == ["Second."]


def test_a_canvas_student_can_go_back_to_their_first_version(small, no_kernel):
    for upload, text in enumerate(["First.", "Second.", "First."]):
        download(small, {canvas_name(0, "sums.ipynb", upload): version(small, text)})
        small.grade()
    assert answers(small) == ["First."]


def test_a_later_upload_with_no_notebook_adds_to_the_earlier_one(small, no_kernel):
    download(small, {canvas_name(0, "sums.ipynb"): version(small, "")})
    assert small.grade().to_mark["leesam_11"] == 0
    files = {canvas_name(0, "essay.txt", 901): b"I forgot.", canvas_name(2, "sums.ipynb"): version(small, "")}
    download(small, files)
    for _ in range(2):
        row = small.grade().loc["leesam_11"]
        assert (row.to_mark, row.status) == (1, "later upload not used (no notebook: found essay.txt)")
    assert "I forgot." in small.marking("sums")


def test_a_mark_for_an_answer_that_has_changed_is_not_uploaded(small, no_kernel, tmp_path):
    download(small, {moodle_name(0, "sums.ipynb"): version(small, "First.")})
    small.grade()
    small.mark(5)
    download(small, {moodle_name(0, "sums.ipynb"): version(small, "Second.")})
    small.grade(gradebooks=[worksheet(tmp_path / "sheet.csv")])
    assert column(small.out / "upload/sheet.csv", "Grade")[0] == ""


@pytest.mark.parametrize("right", [[0], [0, 3]])
@pytest.mark.parametrize("name", [canvas_name, moodle_name])
def test_a_wrong_upload_in_a_small_download_is_not_taken_for_a_resubmission(small, no_kernel, name, right):
    course = second_assignment(small)
    files = {name(at, "a.ipynb"): version(course, "Right.") for at in right}
    download(course, files | {name(4, "a.ipynb"): version(course, "Wrong.", "more")})
    grades = course.grade()
    assert set(grades.assignment) == {"sums"}
    assert "wrong notebook: a.ipynb is a copy of more" in grades.status.tolist()


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_notebook_is_found_under_any_name_and_in_any_zip_file(small, no_kernel):
    copy = version(small, "Mine.")
    files = {
        moodle_name(0, "sums"): copy,
        moodle_name(1, "sums.json"): copy,
        moodle_name(2, "a.zip"): zipped({"b.zip": zipped({"sums.ipynb": copy})}),
        moodle_name(3, "scratch.ipynb"): b"",
        moodle_name(3, "a.zip"): zipped({"work/sums.ipynb": copy, "work/helper.py": b""}),
        ". Sukarno_509_assignsubmission_file/sums.ipynb": copy,
    }
    download(small, files)
    small.grade()
    assert answers(small) == 5 * ["Mine."]
    assert sum("helper.py" in call.args[1] for call in no_kernel.call_args_list) == 2  # beside the notebook


def test_downloads_may_be_named_by_date_and_lie_beside_their_unpacked_copies(small, no_kernel):
    files = {canvas_name(at, "sums.ipynb"): version(small, "Mine.") for at in (0, 2)}
    unpacked = {f"week_1_2027_01/{name}": content for name, content in files.items()}
    download(small, unpacked | {"week_1_2027_01.zip": zipped(files)}, zipped=False)
    assert small.grade().status.to_dict() == {"leesam_11": "ok", "müllerzoë_13": "ok"}


def test_students_who_share_an_address_stay_apart(small, no_kernel, tmp_path):
    sheet = worksheet(tmp_path / "sheet.csv")
    sheet.write_bytes(sheet.read_bytes().replace(b"s2@", b"s3@"))
    download(small, {moodle_name(at, "sums.ipynb"): version(small, "Mine.") for at in (2, 3)})
    assert small.grade(gradebooks=[sheet]).index.tolist() == ["Al Ng", "Zoë Müller"]


@pytest.mark.parametrize("title", ["Assignment 1", "Delta rule 3"])
def test_another_assignments_column_is_never_guessed(shipped, no_kernel, tmp_path, title):
    copy = shipped.hand_in("x", "2_delta_rule").read_bytes()
    download(shipped, {canvas_name(0, "a.ipynb"): copy})
    (tmp_path / "old.csv").write_text(f"Student,ID,{title} (70)\nSam Lee,11,5\n")
    with pytest.raises(ValueError, match="Say with --column"):
        shipped.grade(gradebooks=[tmp_path / "old.csv"])


def test_a_workbook_is_refused_as_one(small, no_kernel, tmp_path):
    small.hand_in("ann", "sums")
    pd.DataFrame({"ID": [11]}).to_excel(tmp_path / "Grades.xlsx")
    with pytest.raises(ValueError, match="Save it as CSV"):
        small.grade(gradebooks=[tmp_path / "Grades.xlsx"])


def canvas_file(tmp_path, columns, rows='"Lee, Sam",11,', possible="20.00"):
    header = ",".join(f'"{title} ({70 + at})"' for at, title in enumerate(columns))
    path = tmp_path / "exported.csv"
    points = ",".join(len(columns) * [f'"{possible}"'])
    path.write_text(f"Student,ID,{header}\n    Points Possible,,{points}\n{rows}\n", encoding="utf-8")
    return path


def sam(name="3_nlpca", student="leesam", platform="Canvas"):
    return [Submission(student, name, platform=platform, number="11")]


@pytest.mark.parametrize(
    ("name", "columns", "chosen"),
    [
        ("3_nlpca", ["Assignment 3. A nonlinear principal component", "Quiz 3: NLPCA"], None),
        ("3_nlpca", ["Autoencoders", "Quiz 3: NLPCA"], None),
        ("3_nlpca", ["Assignment 3: Essay", "NLPCA reading"], None),
        ("3_nlpca", ["Assignment 3: NLPCA", "Assignment 3: NLPCA (resit)"], None),
        ("3_nlpca", ["Assignment 3", "NLPCA"], None),
        ("3_nlpca", ["Quiz 3", "Assignment 3: NLPCA", "Assignment 13"], 1),
        ("2_delta_rule", ["The delta rule", "Assignment 1"], 0),
        ("2_delta_rule", ["Quiz 2", "Assignment 2"], 1),
        ("lab1", ["Lab 2", "Lab 1", "Lab 10"], 1),
        ("lab", ["Lab 1", "Lab 2"], None),
    ],
)
def test_a_column_is_used_only_if_it_alone_fits(tmp_path, name, columns, chosen):
    path = canvas_file(tmp_path, columns)
    if chosen is None:
        with pytest.raises(ValueError, match="Say with --column"):
            Gradebook(path, sam(name), None)
    else:
        assert Gradebook(path, sam(name), None).columns == {name: 2 + chosen}
    assert Gradebook(path, sam(name), columns[0]).columns == {name: 2}


@pytest.mark.parametrize(
    ("rows", "possible", "message"),
    [
        ('"Roy, Bo",11,', "20", "'leesam' in the download, but 'Roy, Bo'"),
        ('"Lee, Sam",11,\n"Lee, Sam",11,', "20", "not one student's number"),
        ('"Lee, Sam",11,\n"Roy, Bo",1.2E+15,', "20", "not one student's number"),
        ('"Lee, Sam",11,B+', "20", "must be in points"),
        *(
            ('"Lee, Sam",11,', most, "plain number")
            for most in ("1,000.00", "1,000", "", "0.00", "(read only)")
        ),
    ],
)
def test_a_student_or_a_number_that_is_in_doubt_stops_the_command(tmp_path, rows, possible, message):
    with pytest.raises(ValueError, match=message):
        Gradebook(canvas_file(tmp_path, ["NLPCA"], rows, possible), sam(), None)


@pytest.mark.parametrize("spelt", ["ortizaña", "ortizana", "ortizaa"])
def test_a_name_fits_however_the_download_spells_its_accents(tmp_path, spelt):
    assert Gradebook(canvas_file(tmp_path, ["NLPCA"], "Aña Ortiz,11,"), sam(student=spelt), None).columns


@pytest.mark.parametrize(("group", "student"), [("Team Red", "Bob Blue"), ("第一组", "王伟")])
def test_a_moodle_groups_number_is_not_taken_for_a_students(tmp_path, group, student):
    path = tmp_path / "sheet.csv"
    path.write_text(
        f"{MOODLE}Participant 11,{student},b@example.org,No submission,,10.00,-\n", encoding="utf-8"
    )
    with pytest.raises(ValueError, match="A group's marks cannot be entered"):
        Gradebook(path, sam(student=group, platform="Moodle"), None)
    assert Gradebook(path, sam(student="Participant", platform="Moodle"), None).columns  # marked anonymously


def test_each_mark_that_the_import_would_change_is_listed(small, no_kernel, tmp_path, capsys):
    download(small, {canvas_name(at, "sums.ipynb"): version(small, "Mine.") for at in (0, 3, 4, 5)})
    small.grade()
    small.mark(4.26)
    rows = '"Lee, Sam",11,"3,00"\n"Ng, Al",14,"8,95"\n"Roy, Bo",15,\n"Sy, Cy",16,EX'
    small.grade(gradebooks=[canvas_file(tmp_path, ["Sums"], rows, "21,00")])
    changes = [line for line in capsys.readouterr().out.splitlines() if "changes a mark" in line]
    assert changes == ["The import changes a mark: 'leesam_11', sums, from 3,00 to 8.95"]
    assert column(small.out / "upload/exported.csv", "Sums (70)")[1:] == ["8,95", "8,95", "8,95", "EX"]


@pytest.mark.parametrize(
    ("title", "users", "receipt"),
    [
        ("Lab 1", ["ab123", "cd456"], "Name: A Student ({})\nAssignment: Lab 1"),
        ("Lab_1", ["2001", "2002"], None),
        ("Lab_1", ["j_smith", "k_smith"], None),
        ("Lab_1", ["j_smith", "j_jones"], "Name: A Student ({})\nAssignment: Lab_1"),
    ],
)
def test_blackboards_students_stay_apart(small, no_kernel, tmp_path, title, users, receipt):
    files = {}
    for user in users:
        for day, text in [(4, "An early attempt."), (5, f"By {user}.")]:
            stem = f"{title}_{user}_attempt_2025-03-0{day}-10-15-00"
            files[f"{stem}_sums.ipynb"] = version(small, text)
            if receipt:
                files[f"{stem}.txt"] = receipt.format(user).encode()
    download(small, files)
    assert small.grade().index.tolist() == sorted(users)
    assert answers(small) == [f"By {user}." for user in sorted(users)]

    heading, exported = "Sums [Total Pts: 20 Score] |77", tmp_path / "exported.csv"
    rows = "".join(f"A,Student,{user},Needs Grading\n" for user in sorted(users, reverse=True))
    exported.write_text(f"Last Name,First Name,Username,{heading}\n{rows}")
    small.mark([1, 2])
    small.grade(gradebooks=[exported])
    assert column(small.out / "upload/exported.csv", heading) == ["4", "2"]
